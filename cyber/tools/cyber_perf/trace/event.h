#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_

#include <cstdint>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Cyber RT's TransPerf, which the trace format fixes. Stages below
// kFirstReaderStage are the writer's.
enum TransportStage : uint8_t {
  kTransmitBegin = 0,
  kSerialize = 1,
  kSend = 2,
  kMessageArrive = 3,
  kObtain = 4,
  kDeserialize = 5,
  kDispatch = 6,
  kNotify = 7,
  kFetch = 8,
  kCallback = 9,
  kTransEnd = 10,
};
constexpr int kFirstReaderStage = kMessageArrive;
constexpr int kStageCount = kTransEnd + 1;

// The TransPerf name of a stage below kStageCount.
constexpr absl::string_view StageName(int stage) {
  constexpr absl::string_view kNames[kStageCount] = {
      "TRANSMIT_BEGIN", "SERIALIZE",   "SEND",     "MESSAGE_ARRIVE",
      "OBTAIN",         "DESERIALIZE", "DISPATCH", "NOTIFY",
      "FETCH",          "CALLBACK",    "TRANS_END"};
  return kNames[stage];
}

// Cyber RT's SchedPerf.
enum SchedulerStep : uint8_t {
  kSwapIn = 1,
  kSwapOut = 2,
  kNotifyIn = 3,
  kNextRoutine = 4,
  kRoutineCreate = 5,
};

// The state of a task that swaps out with more to do.
constexpr int kStateReady = 0;

// Processor -1 is "not pinned". From this number on, a processor is the thread
// of a timer or a span, on which runs nest.
constexpr int kFirstThreadProcessor = 1000000;

constexpr bool IsPinned(int processor) {
  return processor >= 0 && processor < kFirstThreadProcessor;
}

enum class EventKind : uint8_t { kScheduler, kTransport };

struct Scheduling {
  int32_t processor;
  int32_t state;
};

// One line of a trace. Apollo 5.0's stages have today's numbers here.
struct Event {
  int64_t stamp_ns;
  union {
    uint64_t seq;           // Transport events.
    Scheduling scheduling;  // Scheduler events.
  };
  // The index of its Source: which channel or task, in which process.
  uint32_t source;
  EventKind kind;
  // A TransportStage or a SchedulerStep.
  uint8_t id;
};

// A timer writes its NOTIFY_IN when it runs, but stamps it with the due time.
inline bool IsBackDated(const Event& event) {
  return event.kind == EventKind::kScheduler && event.id == kNotifyIn &&
         event.scheduling.processor >= kFirstThreadProcessor;
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_H_
