#ifndef CYBER_TIMER_TIMER_TASK_H_
#define CYBER_TIMER_TIMER_TASK_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <typeinfo>

#include "cyber/time/schedule.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {

class TimerBucket;

// Holds the timer manager's state for one Timer, guarded by the manager's lock.
// It outlives the Timer while a call is running.
//
//            Start            due            a runner takes it
//   stopped ------> waiting ------> ready ------> running
//                      ^-----------------------------'
struct TimerTask : std::enable_shared_from_this<TimerTask> {
  // Holds the options that Start() copied.
  struct Plan {
    Duration period;
    MissedTickPolicy missed_ticks = MissedTickPolicy::kCatchUp;
    bool oneshot = false;
    bool follow_clock = false;
    uint64_t trace_id = 0;  // This is 0 if the timer has no name.
  };

  // Describes the running call. None of this may be stored on the stack of the
  // call, because at shutdown a fork frees coroutine stacks without unwinding
  // them.
  struct Call {
    // This identifies the call's coroutine or thread. It is null between calls.
    const void* context = nullptr;
    bool in_coroutine = false;
    // The first says that the timer was stopped during this call, and the
    // second that something other than the call itself stopped it.
    bool stopped = false;
    bool stopped_from_outside = false;
    // While the call is in Stop(), this is the task that it waits for.
    const TimerTask* awaits = nullptr;
    // These tell the user which call blocks. `began` is a monotonic time.
    Time began;
    int thread_id = 0;
    const std::type_info* callback_type = nullptr;
  };

  bool IsRunning() const { return call.context != nullptr; }

  // TimerBucket records here where the task is queued.
  TimerBucket* bucket = nullptr;
  size_t bucket_index = 0;

  bool started = false;
  // This is the manager's generation at the last start. It differs in a forked
  // child.
  uint32_t generation = 0;
  Plan plan;
  // This is empty if there is nothing more to call, and while a running call
  // holds the callback.
  std::function<void()> callback;
  time_internal::Schedule schedule;
  Time due_since;  // This is a monotonic time, even for a mock schedule.

  Call call;
  uint64_t calls_ended = 0;
  uint64_t exceptions = 0;
  uint64_t dropped_dispatches = 0;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_TASK_H_
