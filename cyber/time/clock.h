#ifndef CYBER_TIME_CLOCK_H_
#define CYBER_TIME_CLOCK_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>

#include "cyber/proto/run_mode_conf.pb.h"

#include "cyber/common/macros.h"
#include "cyber/time/clock_jump.h"
#include "cyber/time/settable_clock.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {

using ::apollo::cyber::proto::ClockMode;

namespace time_internal {
// Returns the object that implements Clock.
SettableClock* ProcessClock();
}  // namespace time_internal

// Clock tells the time of the process. That is the wall clock in MODE_CYBER,
// and whatever a simulator, a replay or a test sets in MODE_MOCK. The config
// gives the initial mode.
//
//   Clock::SetMode(ClockMode::MODE_MOCK);
//   const auto subscription = Clock::Subscribe([](const ClockJump& jump) {
//     if (jump.Size() < Duration()) ForgetTrackedObjects();
//   });
//   Clock::SetNow(Time::FromSeconds(12.5));
//
// Every member is safe from any thread. A child that is forked while another
// thread sets the clock may only call the members that take no lock.
class Clock {
 public:
  // The wall clock ticks this many times a second.
  static constexpr int64_t PRECISION = std::chrono::system_clock::period::den /
                                       std::chrono::system_clock::period::num;

  // These take no lock.
  CYBER_PERF_ABI_TAG static Time Now() { return Instance()->clock_.Now(); }
  static double NowInSeconds() { return Now().ToSecond(); }
  static ClockMode mode() { return Instance()->clock_.mode(); }

  // Every call resets the mock time to 0. An unknown mode is logged and
  // ignored.
  static void SetMode(ClockMode new_mode);

  // The time may move backwards. Outside mock mode, logs an error and does
  // nothing.
  static void SetNow(const Time& now);
  static void SetNowInSeconds(const double seconds) { SetNow(Time(seconds)); }

  // These block the thread until Now() reaches the deadline, and return true.
  // They return false at once if the mode changes, and within 20 ms of
  // IsShutdown() becoming true. In MODE_CYBER, SleepFor() uses the monotonic
  // clock.
  static bool SleepUntil(const Time& deadline);
  static bool SleepFor(const Duration& duration);

  // Calls `callback` after each change of mode, each step back, and each step
  // forward of at least `min_forward_step`, for as long as the result is kept.
  //
  // Calls come in order, on the thread that made the change, and that thread
  // waits for them. A callback may use Clock, but must not sleep or yield.
  __attribute__((warn_unused_result)) static ClockSubscription Subscribe(
      std::function<void(const ClockJump&)> callback,
      const Duration& min_forward_step = Duration());

 private:
  friend time_internal::SettableClock* time_internal::ProcessClock();

  time_internal::SettableClock clock_;

  DECLARE_SINGLETON(Clock)
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_CLOCK_H_
