#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_

#include <cstdint>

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

// An event as a decoder gives it, whatever the format of its file.
struct Event {
  // The first is for transport events, and the second for scheduler events.
  TransPerf stage() const { return static_cast<TransPerf>(id); }
  SchedPerf step() const { return static_cast<SchedPerf>(id); }

  int64_t stamp_ns;
  union {
    uint64_t seq;           // For transport events.
    Scheduling scheduling;  // For scheduler events.
  };
  // The index of its Source: which channel or task, in which process.
  uint32_t source;
  EventType type : 8;
  uint8_t id;
};
static_assert(sizeof(Event) == 24, "millions of events are copied each second");

// A timer records its NOTIFY_IN when it runs, but stamps it with the due time.
inline bool IsBackDated(const Event& event) {
  return event.type == EventType::SCHED_EVENT &&
         event.step() == SchedPerf::NOTIFY_IN &&
         IsThreadProcessor(event.scheduling.processor);
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
