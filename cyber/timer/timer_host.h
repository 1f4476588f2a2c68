#ifndef CYBER_TIMER_TIMER_HOST_H_
#define CYBER_TIMER_TIMER_HOST_H_

#include <functional>
#include <memory>

#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Rings once for each setting, on a thread of its own. The destructor waits for
// a ring under way.
class Alarm {
 public:
  virtual ~Alarm() = default;

  // Replaces the last setting. A monotonic time; Time::MAX means never.
  virtual void Set(Time when) = 0;

  // In a forked child, where the thread is gone: lets go of what the parent
  // still uses. The alarm must then be neither set nor destroyed.
  virtual void Disown() = 0;
};

// All that the timer manager needs of its process. Thread-safe.
class TimerHost {
 public:
  virtual ~TimerHost() = default;

  // Monotonic time.
  virtual Time Now() = 0;

  // Clock's time. `on_change` is called whenever that has been set.
  virtual std::unique_ptr<time_internal::TimeSource> FollowClock(
      std::function<void()> on_change) = 0;

  // Throws std::system_error if the process is out of threads or descriptors.
  virtual std::unique_ptr<Alarm> MakeAlarm(std::function<void()> ring) = 0;

  // Has another thread or a coroutine call `job`. It may instead be destroyed
  // uncalled, or be kept for ever.
  virtual void Post(std::function<void()> job) = 0;

  // Null on a plain thread.
  virtual const void* CurrentCoroutine() = 0;

  // Lets other coroutines run. This one has been waiting for `waited`.
  virtual void YieldCoroutine(Duration waited) = 0;
};

// The real one: a timerfd, Clock, cyber::Async and the scheduler.
TimerHost* ProcessHost();

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_HOST_H_
