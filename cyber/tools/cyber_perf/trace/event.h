#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_

#include <cstdint>
#include <string_view>
#include <vector>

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

// These are fields of an event::ThreadUsage.
struct ThreadPlace {
  uint32_t thread;
  int16_t first_cpu;
  int16_t last_cpu;
};
struct Blocking {
  uint32_t major_faults;
  uint8_t blocked_on;
  bool is_undivided;
};

// Which part of a RecordedUsage a note has. All but the first two are times.
enum class UsagePart : uint8_t {
  kPlace,
  kBlocking,
  kCpu,
  kPreempted,
  kReady,
  kPeriod,
  // The parts before this one were of the work before the handover.
  kHandoverWait,
  kSinceHandover,
};

// What an Event stands for. Stops and notes are no events of the trace. Notes
// come just before what they are about, and have its stamp.
enum class Role : uint8_t {
  kEvent,
  // A TRANSMIT_BEGIN whose causes were recorded, though there may be none.
  kSendWithCauses,
  // The same, but the recorder had no room for all of the causes.
  kSendWithSomeCauses,
  // The SWAP_OUT of a run, or the end of a callback, that has kUsage notes.
  kMeasuredEnd,
  // The end of a stop of the process, which took at least `length_ns`. Its
  // source is the task without a name.
  kStop,
  // A note with the source and the seq of a cause. Its type is TRANS_EVENT.
  kCause,
  // A note on a send, whose work began `length_ns` before. Its source is the
  // task that began it, which may have an empty name. Its type is SCHED_EVENT.
  kOrigin,
  // A note with a part of a RecordedUsage.
  kUsage,
  // A note on a stop, which took at most `length_ns`.
  kStopBound,
};

// An event as a decoder gives it, whatever the format of its file.
struct Event {
  // The first is for transport events, and the second for scheduler events.
  TransPerf stage() const { return static_cast<TransPerf>(id); }
  SchedPerf step() const { return static_cast<SchedPerf>(id); }
  bool is_event() const { return role < Role::kStop; }
  bool is_note() const { return role >= Role::kCause; }

  int64_t stamp_ns;
  union {
    uint64_t seq;           // For transport events.
    Scheduling scheduling;  // For scheduler events.
    int64_t length_ns;      // These three are for stops and notes.
    ThreadPlace place;
    Blocking blocking;
  };
  // The index of its Source: which channel or task, in which process.
  uint32_t source;
  EventType type : 8;
  uint8_t id;  // It is 0 in a stop or a note.
  Role role;
  UsagePart part;  // For a kUsage note.
};
static_assert(sizeof(Event) == 24, "millions of events are copied each second");

// Appends a note with the stamp, the source and the type of `about`, which must
// not lie in `events`.
inline Event& AppendNote(Role role, const Event& about,
                         std::vector<Event>* events) {
  Event& note = events->emplace_back();
  note.stamp_ns = about.stamp_ns;
  note.source = about.source;
  note.type = about.type;
  note.role = role;
  return note;
}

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
