#ifndef CYBER_TIMER_TIMER_MANAGER_H_
#define CYBER_TIMER_TIMER_MANAGER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cyber/time/logging.h"
#include "cyber/time/wakeup.h"
#include "cyber/timer/timer_host.h"
#include "cyber/timer/timer_queue.h"
#include "cyber/timer/timer_stats.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Calls timers when they are due. Timer documents what its members promise.
//
// The alarm rings at the earliest deadline and posts a runner: a job that calls
// ready timers one after another. A runner that leaves some ready while it
// makes a call first posts another, so a slow callback delays nobody while the
// pool has a free thread. Async thus holds about one job of ours, however many
// timers are due, and a dropped job loses nothing.
//
// Thread-safe. One lock guards the manager and its tasks; it is never held over
// a callback, a callback's destructor, a post or a yield. The manager must
// outlive its tasks and the jobs that it has posted.
class TimerManager {
 public:
  explicit TimerManager(TimerHost* host) : host_(host) {}
  ~TimerManager() { Shutdown(); }

  // `task` is owned by a shared_ptr, and is stopped before that lets go.
  void Start(TimerTask* task, const TimerTask::Plan& plan,
             std::function<void()> callback);
  void Cancel(TimerTask* task);
  void Stop(TimerTask* task);
  bool IsStarted(const TimerTask& task) const;
  TimerStats Stats(const TimerTask& task) const;
  bool WaitForDueCallbacks(Duration timeout);

  // No call begins between Shutdown() and the next Open() or Start().
  void Open();
  void Shutdown();

  // How often the alarm has rung.
  uint64_t rings() const;

  // For pthread_atfork(). In the child every timer is stopped.
  void BeforeFork() { mutex_.lock(); }
  void AfterForkInParent() { mutex_.unlock(); }
  void AfterForkInChild();

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Dispatching. All but the On... members are called with the lock held.
  bool IsStartedHere(const TimerTask& task) const {
    return task.started && task.generation == generation_;
  }
  bool EnsureAlarm(Lock* lock);
  void OnRing();
  void OnClockChange();
  void OnRunnerBegun();
  void OnRunnerDropped();
  bool ClaimPost(Time now);
  void PostRunner();
  void Dispatch(Time now, Lock* lock);
  Time NextRing() const;
  void SetAlarm(Time when);
  void RingNoLaterThanNeeded();

  // Calling. Call() returns the time at which it ended.
  Time Call(TimerTask* task, Time now, Lock* lock);
  void EndCall(TimerTask* task);
  void Complain(std::string message, time_internal::Throttle* throttle,
                Lock* lock);

  // Stopping and waiting.
  std::function<void()> Disarm(TimerTask* task);
  const void* CurrentContext() const;
  TimerTask* CurrentTask() const;
  void AwaitCall(TimerTask* task, Lock* lock);
  void Pause(Time began, Time until, Lock* lock);
  bool HasDueCallbacks() const;

  TimerHost* const host_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<TimerTask>> running_;

  std::unique_ptr<Alarm> alarm_;  // Null unless open.
  Alarm* parents_alarm_ = nullptr;
  Time alarm_time_ = Time(UINT64_MAX);
  uint64_t rings_ = 0;
  uint32_t generation_ = 0;  // One more in each forked child.
  bool has_shut_down_ = false;

  // No runner is posted before this: one is on its way, or Async has just
  // dropped one. The counts, since a runner last began, lengthen the wait.
  Time next_post_;
  int unanswered_posts_ = 0;
  int dropped_posts_ = 0;

  time_internal::Wakeup call_ended_;
  time_internal::Throttle drop_reports_;
  time_internal::Throttle exception_reports_{10};
  time_internal::Throttle other_reports_;

  TimerQueue queue_;  // Last, so that Clock stops calling first.
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_MANAGER_H_
