#ifndef CYBER_TIME_RATE_H_
#define CYBER_TIME_RATE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "cyber/time/duration.h"
#include "cyber/time/logging.h"
#include "cyber/time/schedule.h"
#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {

struct RateOption {
  MissedTickPolicy missed_ticks = MissedTickPolicy::kRestart;

  // The loop spins instead of sleeping for this long before each deadline.
  // About 50 us hides the time that the kernel takes to wake a thread.
  Duration spin;

  // If true, the loop runs on Clock's mock time while the mode is MODE_MOCK,
  // and restarts its schedule when that time jumps. At shutdown, a Sleep() on
  // mock time returns within 20 ms.
  bool follow_clock = false;
};

// Paces a loop.
//
//   Rate rate(100.0);
//   while (OK()) {
//     Control();
//     rate.Sleep();
//   }
//
// Deadlines are absolute and on the monotonic clock, so the loop neither drifts
// nor notices the wall clock being set. The first cycle starts at construction.
// A Rate is for one thread at a time.
class Rate {
 public:
  // A frequency that is not positive, or a negative period, logs an error and
  // gives 10 Hz. With a period of zero, Sleep() never waits.
  explicit Rate(double hertz, const RateOption& option = {});
  explicit Rate(uint64_t period_ns, const RateOption& option = {});
  explicit Rate(const Duration& period, const RateOption& option = {});

  // This library's tests use this constructor to supply a fake time source.
  Rate(const Duration& period, const RateOption& option,
       std::shared_ptr<time_internal::TimeSource> source);

  // Declaring these turns moves into copies. A move would leave a Rate without
  // its time source.
  Rate(const Rate&) = default;
  Rate& operator=(const Rate&) = default;

  // Blocks the thread until the next deadline, even if a signal arrives. If the
  // deadline has passed, returns at once and logs a warning, at most once in
  // five seconds.
  CYBER_PERF_ABI_TAG void Sleep();

  // Starts a new cycle now, and keeps the statistics.
  void Reset();

  // Returns the time from the planned start of the last cycle to its call of
  // Sleep(), or 0 before the first call.
  Duration CycleTime() const { return cycle_time_; }
  Duration ExpectedCycleTime() const { return schedule_.period(); }
  TickStats Stats() const { return schedule_.stats(); }

 private:
  time_internal::Reading Read();
  // Keeps `*reading` current. Returns false if shutdown ends the wait.
  bool WaitForDeadline(time_internal::Reading* reading);
  void ReportNewJumps();
  void Warn(const std::string& what,
            time_internal::LogThrottle* throttle) const;

  std::shared_ptr<time_internal::TimeSource> source_;
  time_internal::Schedule schedule_;
  Duration spin_;
  Duration cycle_time_;
  uint64_t reported_jumps_ = 0;
  time_internal::LogThrottle overrun_warnings_;
  time_internal::LogThrottle jump_warnings_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_RATE_H_
