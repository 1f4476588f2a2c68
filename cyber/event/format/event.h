#ifndef CYBER_EVENT_FORMAT_EVENT_H_
#define CYBER_EVENT_FORMAT_EVENT_H_

// What an event can say. The recorder and the analyser share this definition.
// Every number here is written in trace files, so none may change.

namespace apollo {
namespace cyber {
namespace event {

enum class EventType { SCHED_EVENT = 0, TRANS_EVENT = 1, TRY_FETCH_EVENT = 3 };

// The stages of a message, from its writer to a reader's callback. The writer
// records those before MESSAGE_ARRIVE, and a reading process the others.
enum class TransPerf {
  TRANSMIT_BEGIN = 0,
  SERIALIZE = 1,
  SEND = 2,
  MESSAGE_ARRIVE = 3,
  OBTAIN = 4,
  DESERIALIZE = 5,
  DISPATCH = 6,
  NOTIFY = 7,
  FETCH = 8,
  CALLBACK = 9,
  TRANS_END = 10,
};

constexpr int kStageCount = static_cast<int>(TransPerf::TRANS_END) + 1;

// The enumerator's name, or "" for any other value.
inline const char* StageName(TransPerf stage) {
  static const char* const kNames[kStageCount] = {
      "TRANSMIT_BEGIN", "SERIALIZE",   "SEND",     "MESSAGE_ARRIVE",
      "OBTAIN",         "DESERIALIZE", "DISPATCH", "NOTIFY",
      "FETCH",          "CALLBACK",    "TRANS_END"};
  const int index = static_cast<int>(stage);
  return index >= 0 && index < kStageCount ? kNames[index] : "";
}

// The adder of FETCH and of CALLBACK is the name of the reader. The end of the
// callback is a TRANS_END whose adder is this, followed by the same name.
constexpr char kCallbackEndPrefix[] = "end of ";

// The most channels whose messages one send can name as its causes.
constexpr int kMaxCauses = 32;

// What happens to a task.
enum class SchedPerf {
  SWAP_IN = 1,    // It begins to run.
  SWAP_OUT = 2,   // It stops running.
  NOTIFY_IN = 3,  // It is woken.
  NEXT_RT = 4,    // A processor picks it.
  RT_CREATE = 5,  // It is created.
};

// The state in a scheduler event. From 0 on, these are the values of Cyber RT's
// croutine::RoutineState.
enum class TaskState {
  // Only at NOTIFY_IN: a pool task has taken a job. The event is recorded then,
  // but has the stamp of when the job was queued.
  JOB_QUEUED = -2,
  NOT_GIVEN = -1,
  READY = 0,  // At SWAP_OUT, the task has yielded and has more to do.
  FINISHED = 1,
  SLEEP = 2,
  IO_WAIT = 3,
  DATA_WAIT = 4,
};

// What a thread was seen to wait for while it was blocked.
enum class BlockedOn {
  UNKNOWN = 0,
  LOCK = 1,   // A mutex, a condition variable or a future.
  SLEEP = 2,  // A time.
  IO = 3,     // A file, a socket or a device.
};

// The processor in a scheduler event is -1 for a task that any of the
// scheduler's processors may run, or the number of the one it is pinned to.
// Timers and spans run on threads instead: they give this number plus the
// kernel's id of their thread.
constexpr int kFirstThreadProcessor = 1000000;

constexpr bool IsThreadProcessor(int processor) {
  return processor >= kFirstThreadProcessor;
}

constexpr bool IsPinnedProcessor(int processor) {
  return processor >= 0 && !IsThreadProcessor(processor);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_EVENT_H_
