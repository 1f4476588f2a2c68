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

  // In milliseconds, from 1 up.
  uint32_t period = 0;
  std::function<void()> callback;
  bool oneshot = false;

  // Unless zero, this is the period, and `period` is ignored. A periodic timer
  // needs at least 100 us.
  Duration interval;

  // Calls that catch up begin 2 ms apart, or half a period if that is less.
  MissedTickPolicy missed_ticks = MissedTickPolicy::kCatchUp;

  // Runs on Clock's mock time while the mode is MODE_MOCK, and re-anchors when
  // that jumps.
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
  // Does Stop().
  ~Timer();

  // Takes effect at the next start.
  void SetTimerOption(TimerOption option);

  // Copies the options; the first call comes one period from now. Does nothing
  // if started, in simulation mode, or in a callback whose timer somebody else
  // has just stopped. A bad period or an empty callback logs an error, and the
  // timer stays stopped.
  void Start();

  // Afterwards the callback is not running and does not start, and the copy
  // that Start() made is gone. It does not wait for a call that could never
  // end: the caller's own, one that is itself waiting for the caller's in
  // Stop(), or one left behind when Async shut down.
  void Stop();

  // Stop() without the wait: a call that is already under way goes on.
  void Cancel();

  // A one-shot that has fired counts as started until it is stopped.
  bool IsStarted() const;

  TimerStats Stats() const;

  // For tests and simulators, after Clock::SetNow(): waits until no timer that
  // follows Clock is due or running. False if `timeout` of real time passes.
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
