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

// Holds the timers that wait for their deadline, on either clock, and those
// that are ready to be called. Every `now` is a monotonic time. Not
// thread-safe.
class TimerQueue {
 public:
  // The clock must be set before a task that follows Clock is added.
  bool has_clock() const { return clock_ != nullptr; }
  void set_clock(std::unique_ptr<time_internal::TimeSource> clock) {
    clock_ = std::move(clock);
  }

  // Reads the clock that `task` runs on.
  time_internal::Reading ReadingFor(const TimerTask& task, Time now);

  bool empty() const {
    return on_monotonic_.empty() && on_clock_.empty() && ready_.empty();
  }
  // Queues `task` until the deadline of its schedule.
  void Add(TimerTask* task, const time_internal::Reading& reading);
  // Does nothing if `task` is not queued.
  static void Remove(TimerTask* task);
  // Removes and returns all tasks.
  std::vector<TimerTask*> Drain();

  // Moves every task that is due to the ready tasks.
  void Collect(Time now);
  // Returns the monotonic time at which the next task is due, or Time::MAX if
  // there is none. Tasks that wait for mock time do not count.
  Time NextDeadline() const;
  // Returns when the first ready task will probably be due again, or Time::MAX
  // if no such time after `now` is known.
  Time ExpectedDeadline(Time now) const;

  const TimerBucket& ready() const { return ready_; }
  // Returns the key in ready() of the next task to become ready.
  uint64_t next_ready_order() const { return next_ready_order_; }
  // Removes the task that has been ready longest and begins its cycle. Returns
  // null if there is none.
  TimerTask* Take(Time now);

 private:
  // Reads Clock, and requeues the tasks that follow it if it has gone back or
  // changed mode.
  time_internal::Reading ReadClock();
  void MakeReady(TimerTask* task, Time due_since);

  TimerBucket on_monotonic_;
  TimerBucket on_clock_;
  TimerBucket ready_;  // The key is the order of becoming ready.
  uint64_t next_ready_order_ = 0;
  std::unique_ptr<time_internal::TimeSource> clock_;
  time_internal::Reading clock_reading_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_QUEUE_H_
