#ifndef CYBER_TIMER_TIMER_H_
#define CYBER_TIMER_TIMER_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "cyber/time/rate.h"
#include "cyber/timer/timer_stats.h"
#include "cyber/timer/timing_wheel.h"

namespace apollo {
namespace cyber {

struct TimerOption {
  TimerOption() = default;
  TimerOption(uint32_t period_ms, std::function<void()> function, bool once)
      : period(period_ms), callback(std::move(function)), oneshot(once) {}
  TimerOption(const Duration& every, std::function<void()> function, bool once)
      : callback(std::move(function)), oneshot(once), interval(every) {}

  // This is the period in milliseconds. It must be at least 1.
  uint32_t period = 0;
  std::function<void()> callback;
  bool oneshot = false;

  // If this is not zero, it is the period, and `period` is ignored. It must be
  // at least 100 us for a periodic timer, and positive for a one-shot.
  Duration interval;

  // On real time, calls that catch up begin 2 ms apart, or half a period apart
  // if that is less.
  MissedTickPolicy missed_ticks = MissedTickPolicy::kCatchUp;

  // If true, the timer runs on Clock's mock time while the mode is MODE_MOCK,
  // and restarts its schedule when that time jumps.
  bool follow_clock = false;

  // A timer with a name appears in the trace as a task, and in error messages.
  std::string name;
};

// Calls a function through cyber::Async, once or periodically.
//
//   Timer heartbeat(100, [&] { writer->Write(status); }, /*oneshot=*/false);
//   heartbeat.Start();
//
// A call is never early, and never overlaps another of the same Timer.
// Deadlines are absolute and on the monotonic clock. A callback that throws is
// logged and counted, and the timer goes on.
//
// Every member is safe from any thread and from any callback, which may also
// delete its own Timer. In a forked child, inherited timers are stopped.
class Timer {
 public:
  Timer();
  explicit Timer(TimerOption option);
  Timer(uint32_t period_ms, std::function<void()> callback, bool oneshot);
  Timer(const Duration& period, std::function<void()> callback, bool oneshot);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  // Calls Stop().
  ~Timer();

  // Takes effect at the next start.
  void SetTimerOption(TimerOption option);

  // Copies the options and schedules the first call one period from now. A bad
  // period or an empty callback logs an error, and the timer stays stopped.
  //
  // Does nothing if the timer is already started or the process is in
  // simulation mode. It also does nothing in the timer's own callback if
  // another thread has stopped the timer during that call.
  CYBER_PERF_ABI_TAG void Start();

  // When this returns, the callback is not running and will not start, and the
  // copy of it that Start() made is destroyed.
  //
  // Stop() does not wait for a call that could then never end: the call that
  // Stop() is made from, a call that is itself waiting in Stop() for that one,
  // or a call that was abandoned when Async shut down.
  void Stop();

  // Like Stop(), but does not wait for a call that is already running.
  void Cancel();

  // A one-shot that has fired counts as started until it is stopped.
  bool IsStarted() const;

  TimerStats Stats() const;

  // Waits until no timer that follows Clock is due or running. Tests and
  // simulators call this after Clock::SetNow(). Returns false if `timeout` of
  // real time passes first, or if the timer thread has been shut down.
  static bool WaitForDueCallbacks(
      const Duration& timeout = Duration::FromSeconds(10));

 private:
  static timer_internal::TimerManager* Manager();

  std::mutex option_mutex_;
  TimerOption option_;
  const std::shared_ptr<TimerTask> task_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_H_
