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
#include "cyber/timer/stall_watch.h"
#include "cyber/timer/timer_host.h"
#include "cyber/timer/timer_queue.h"
#include "cyber/timer/timer_stats.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Calls timers when they are due. timer.h documents what the methods promise.
//
// The alarm expires at the earliest deadline and posts a runner to Async. A
// runner is a job that calls ready timers one after another. If more timers are
// ready when it begins a call, it first posts another runner, so a slow
// callback delays no other timer while the pool has a free thread. Async
// therefore holds about one waiting runner however many timers are due, and no
// call is lost if it drops one.
//
// Thread-safe. One lock guards the manager and its tasks. It is never held
// during a callback, a callback's destructor, a post or a yield. The manager
// must outlive its tasks and the jobs that it has posted.
class TimerManager {
 public:
  explicit TimerManager(TimerHost* host) : host_(host) {}
  ~TimerManager() { Shutdown(); }

  // A shared_ptr must own `task`, and must not release it before it is stopped.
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

  // Returns how often the alarm has expired.
  uint64_t alarm_count() const;

  // These are handlers for pthread_atfork(). In the child, every timer is
  // stopped.
  void BeforeFork() { mutex_.lock(); }
  void AfterForkInParent() { mutex_.unlock(); }
  void AfterForkInChild();

 private:
  using Lock = std::unique_lock<std::mutex>;

  // These dispatch due timers. The On...() methods take the lock, and
  // PostRunner() runs without it. The caller holds it for all other private
  // methods.
  bool IsStartedInThisProcess(const TimerTask& task) const {
    return task.started && task.generation == generation_;
  }
  bool EnsureAlarm(Lock* lock);
  void OnAlarm();
  void OnClockChange();
  void OnRunnerBegun();
  void OnRunnerDropped();
  // Returns whether the caller must now post a runner. If so, no other is
  // posted until that one begins, is dropped or is overdue.
  bool ReserveRunnerPost(Time now);
  void PostRunner();
  void Dispatch(Time now, Lock* lock);
  Time NextAlarmTime() const;
  void SetAlarm(Time when);
  void MoveAlarmEarlierIfNeeded();
  void KeepProcessAliveIfNeeded();
  void WarnOfStall(Time now, Lock* lock);

  // Call() runs the task's callback, and returns the time at which it ended.
  Time Call(TimerTask* task, Time now, Lock* lock);
  void EndCall(TimerTask* task);
  void LogThrottled(std::string message, time_internal::LogThrottle* throttle,
                    Lock* lock);
  void Log(void (*log)(const std::string&), const std::string& message,
           Lock* lock) const;

  // These stop a task and wait for its call. MarkStopped() returns the callback
  // so that the caller can destroy it outside the lock.
  std::function<void()> MarkStopped(TimerTask* task);
  const void* CurrentContext() const;
  TimerTask* CurrentTask() const;
  void AwaitCall(TimerTask* task, Lock* lock);
  void WaitBriefly(Time began, Time until, Lock* lock);
  bool HasDueCallbacks() const;

  TimerHost* const host_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<TimerTask>> running_;

  // This is null while the manager is shut down.
  std::unique_ptr<Alarm> alarm_;
  // A forked child can neither use nor destroy its parent's alarm. This pointer
  // keeps leak checkers from reporting it.
  Alarm* parents_alarm_ = nullptr;
  Time alarm_time_ = Time(UINT64_MAX);
  uint64_t alarm_count_ = 0;
  uint32_t generation_ = 0;  // Each fork() adds one in the child.
  bool has_shut_down_ = false;

  // No runner is posted before this time, because one is already queued or
  // Async has just dropped one. The counts say how often each of those two
  // delays has been doubled since a runner last began.
  Time next_post_;
  int repost_doublings_ = 0;
  int retry_doublings_ = 0;

  StallWatch stall_watch_;
  time_internal::Wakeup call_ended_;
  time_internal::LogThrottle drop_reports_;
  time_internal::LogThrottle exception_reports_{10};
  time_internal::LogThrottle other_reports_;

  // This is declared last so that its subscription to Clock ends before the
  // other members are destroyed.
  TimerQueue queue_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_MANAGER_H_
