#ifndef CYBER_TIMER_TIMER_TASK_H_
#define CYBER_TIMER_TIMER_TASK_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "cyber/time/schedule.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {

class TimerBucket;

// The timer manager's record of one Timer, guarded by the manager's lock. It
// outlives the Timer while a call is under way.
//
//            Start            due            a runner takes it
//   stopped ------> waiting ------> ready ------> running
//                      ^-----------------------------'
struct TimerTask : std::enable_shared_from_this<TimerTask> {
  // What a start asks for.
  struct Plan {
    Duration period;
    MissedTickPolicy missed_ticks = MissedTickPolicy::kCatchUp;
    bool oneshot = false;
    bool follow_clock = false;
    uint64_t trace_id = 0;  // 0 if the timer has no name.
  };

  // The call under way. None of this may live on the caller's stack, which a
  // fork frees at shutdown without unwinding it.
  struct Call {
    const void* context = nullptr;  // Its coroutine or thread; null if none.
    bool in_coroutine = false;
    bool stopped = false;
    bool stopped_from_outside = false;
    const TimerTask* awaits = nullptr;  // Whose call it waits for in Stop().
  };

  bool IsRunning() const { return call.context != nullptr; }

  // Where it is waiting or ready. Kept by TimerBucket.
  TimerBucket* bucket = nullptr;
  size_t bucket_index = 0;

  bool started = false;
  uint32_t generation = 0;  // The manager's at that start.
  Plan plan;
  // Empty if nothing more is to be called, and while lent to the call.
  std::function<void()> callback;
  time_internal::Schedule schedule;
  Time due_since;  // On the monotonic clock, even if the schedule is not.

  Call call;
  uint64_t calls_ended = 0;
  uint64_t exceptions = 0;
  uint64_t dropped_dispatches = 0;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_TASK_H_
