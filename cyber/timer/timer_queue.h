#ifndef CYBER_TIMER_TIMER_QUEUE_H_
#define CYBER_TIMER_TIMER_QUEUE_H_

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "cyber/time/time_source.h"
#include "cyber/timer/timer_bucket.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// The timers that are waiting for their deadline, on either clock, and those
// that are ready to be called. Not thread-safe. Every `now` is monotonic.
class TimerQueue {
 public:
  // Needed before the first task that follows Clock.
  bool has_clock() const { return clock_ != nullptr; }
  void set_clock(std::unique_ptr<time_internal::TimeSource> clock) {
    clock_ = std::move(clock);
  }

  // The time by which `task` runs.
  time_internal::Reading ReadingFor(const TimerTask& task, Time now);

  // Lets `task` wait for its schedule's deadline.
  void Add(TimerTask* task, const time_internal::Reading& reading);
  // Does nothing if `task` is not here.
  static void Remove(TimerTask* task);
  // Removes and returns them all.
  std::vector<TimerTask*> Drain();

  // Makes ready all that are due.
  void Collect(Time now);
  // When Collect() will next find one, unless Clock is set; or Time::MAX.
  Time NextDeadline() const;

  const TimerBucket& ready() const { return ready_; }
  // Removes the task that has been ready longest and begins its cycle. Returns
  // null if there is none.
  TimerTask* Take(Time now);

 private:
  time_internal::Reading ReadClock();
  void MakeReady(TimerTask* task, Time due_since);

  TimerBucket on_monotonic_;
  TimerBucket on_clock_;
  TimerBucket ready_;  // Keyed by turn.
  uint64_t next_turn_ = 0;
  std::unique_ptr<time_internal::TimeSource> clock_;
  time_internal::Reading clock_reading_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_QUEUE_H_
