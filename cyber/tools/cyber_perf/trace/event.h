#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_

#include <cstdint>
#include <string_view>

#include "cyber/event/format/event.h"

namespace apollo::cyber::perf {

using event::EventType;
using event::IsPinnedProcessor;
using event::IsThreadProcessor;
using event::kFirstThreadProcessor;
using event::kStageCount;
using event::SchedPerf;
using event::StageName;
using event::TaskState;
using event::TransPerf;

struct Scheduling {
  int32_t processor;
  // It may be a value that has no enumerator.
  TaskState state;
};

// What an Event stands for. The notes on a send are no events of the trace.
// They come just before their TRANSMIT_BEGIN, and have its stamp.
enum class Role : uint8_t {
  kEvent,
  // A TRANSMIT_BEGIN whose causes were recorded, though there may be none.
  kSendWithCauses,
  // The same, but the recorder had no room for all of the causes.
  kSendWithSomeCauses,
  // A note with the source and the seq of a cause. Its type is TRANS_EVENT.
  kCause,
  // A note with `work_ns`. Its source is the task that began the work, which
  // may have an empty name, and its type is SCHED_EVENT.
  kOrigin,
};

// An event as a decoder gives it, whatever the format of its file.
struct Event {
  // The first is for transport events, and the second for scheduler events.
  TransPerf stage() const { return static_cast<TransPerf>(id); }
  SchedPerf step() const { return static_cast<SchedPerf>(id); }
  bool is_note() const { return role >= Role::kCause; }

  int64_t stamp_ns;
  union {
    uint64_t seq;           // For transport events.
    Scheduling scheduling;  // For scheduler events.
    int64_t work_ns;        // How long before the send its work began.
  };
  // The index of its Source: which channel or task, in which process.
  uint32_t source;
  EventType type : 8;
  uint8_t id;  // It is 0 in a note.
  Role role;
};
static_assert(sizeof(Event) == 24, "millions of events are copied each second");

inline bool IsSchedulerStep(uint64_t id) {
  return id >= static_cast<uint64_t>(SchedPerf::SWAP_IN) &&
         id <= static_cast<uint64_t>(SchedPerf::RT_CREATE);
}

// Returns the name of the reader that a stage's adder gives, or "".
inline std::string_view ReaderIn(TransPerf stage, std::string_view adder) {
  if (stage < TransPerf::FETCH) {
    return {};
  }
  if (stage == TransPerf::TRANS_END) {
    constexpr std::string_view kPrefix = event::kCallbackEndPrefix;
    if (adder.substr(0, kPrefix.size()) != kPrefix) {
      return {};
    }
    adder.remove_prefix(kPrefix.size());
  }
  // Spaces at the end of a line are not read, so they count in neither format.
  adder = adder.substr(0, adder.find_last_not_of(' ') + 1);
  return adder == "-" ? std::string_view() : adder;
}

// A timer records its NOTIFY_IN when it runs, but stamps it with the due time.
// A pool task does likewise with the time at which its job was queued.
inline bool IsBackDated(const Event& event) {
  return event.type == EventType::SCHED_EVENT &&
         event.step() == SchedPerf::NOTIFY_IN &&
         (IsThreadProcessor(event.scheduling.processor) ||
          event.scheduling.state == TaskState::JOB_QUEUED);
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
