#ifndef CYBER_TIMER_TIMER_HOST_H_
#define CYBER_TIMER_TIMER_HOST_H_

#include <functional>
#include <memory>

#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Calls a function on a thread of its own, once for each time that it is set
// to. The destructor waits for a call that is running. The thread does not
// exist in a forked child, which must neither use nor destroy the alarm.
class Alarm {
 public:
  virtual ~Alarm() = default;

  // Replaces the previous setting. `when` is a monotonic time, and Time::MAX
  // means never.
  virtual void Set(Time when) = 0;

  // Says whether the process must go on after its own threads have ended.
  virtual void KeepProcessAlive(bool keep) = 0;
};

// The timer manager reaches its process only through this interface, so that
// tests can replace it. Thread-safe.
class TimerHost {
 public:
  virtual ~TimerHost() = default;

  // Returns monotonic time.
  virtual Time Now() = 0;

  // Returns a source of Clock's time. It calls `on_change` whenever Clock has
  // been set.
  virtual std::unique_ptr<time_internal::TimeSource> FollowClock(
      std::function<void()> on_change) = 0;

  // Throws std::system_error if the process is out of threads.
  virtual std::unique_ptr<Alarm> MakeAlarm(std::function<void()> on_expiry) = 0;

  // Asks another thread or a coroutine to run `job`. The host may instead
  // destroy the job without running it, or keep it for ever.
  virtual void Post(std::function<void()> job) = 0;

  // Identifies the calling coroutine. Returns null on a plain thread.
  virtual const void* CurrentCoroutine() = 0;

  // Lets other coroutines run. `waited` is how long the caller has been
  // waiting.
  virtual void YieldCoroutine(Duration waited) = 0;
};

// Returns the real host, which uses a thread, Clock, cyber::Async and the
// scheduler.
TimerHost* ProcessHost();

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_HOST_H_
