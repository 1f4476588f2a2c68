#include "cyber/time/rate.h"

#include <algorithm>
#include <utility>

#include "cyber/base/macros.h"
#include "cyber/time/clock.h"
#include "cyber/time/clock_source.h"

namespace apollo {
namespace cyber {

namespace {

using time_internal::Reading;
using time_internal::TimeSource;

Duration ReportAndUseDefaultPeriod(const std::string& bad_argument) {
  time_internal::LogError("Rate needs a positive frequency but was given " +
                          bad_argument + ", so it will run at 10 Hz");
  return Duration::FromMilliseconds(100);
}

Duration PeriodOf(double hertz) {
  return hertz > 0 ? Duration(1 / hertz)
                   : ReportAndUseDefaultPeriod(std::to_string(hertz) + " Hz");
}

Duration ValidPeriod(Duration period) {
  return period >= Duration()
             ? period
             : ReportAndUseDefaultPeriod("a period of " + period.ToString());
}

std::shared_ptr<TimeSource> SourceFor(const RateOption& option) {
  if (option.follow_clock) {
    return std::make_shared<time_internal::ClockSource>(
        time_internal::ProcessClock());
  }
  return std::make_shared<time_internal::MonotonicSource>();
}

}  // namespace

Rate::Rate(double hertz, const RateOption& option)
    : Rate(PeriodOf(hertz), option) {}

Rate::Rate(uint64_t period_ns, const RateOption& option)
    : Rate(Duration::FromNanoseconds(period_ns), option) {}

Rate::Rate(const Duration& period, const RateOption& option)
    : Rate(period, option, SourceFor(option)) {}

Rate::Rate(const Duration& period, const RateOption& option,
           std::shared_ptr<TimeSource> source)
    : source_(std::move(source)),
      schedule_(ValidPeriod(period), option.missed_ticks, source_->Read()),
      spin_(std::max(option.spin, Duration())) {}

void Rate::Sleep() {
  Reading reading = Read();
  cycle_time_ = reading.now - schedule_.planned_start();
  if (schedule_.EndCycle(reading)) {
    Warn("overran by " + (reading.now - schedule_.deadline()).ToString(),
         &overrun_warnings_);
  }
  if (WaitForDeadline(&reading)) {
    schedule_.BeginCycle(reading);
    ReportNewJumps();
  }
}

void Rate::Reset() { schedule_.Restart(source_->Read()); }

Reading Rate::Read() {
  const Reading reading = source_->Read();
  schedule_.FollowJumps(reading);
  ReportNewJumps();
  return reading;
}

bool Rate::WaitForDeadline(Reading* reading) {
  for (; reading->now < schedule_.deadline(); *reading = Read()) {
    const Time wake =
        schedule_.deadline() - (reading->mocked ? Duration() : spin_);
    if (reading->now >= wake) {
      cpu_relax();
    } else if (!source_->Wait(*reading, wake)) {
      return false;
    }
  }
  return true;
}

void Rate::ReportNewJumps() {
  const TickStats& stats = schedule_.stats();
  if (std::exchange(reported_jumps_, stats.clock_jumps) != stats.clock_jumps) {
    Warn("saw the clock jump by " + stats.last_clock_jump.ToString(),
         &jump_warnings_);
  }
}

void Rate::Warn(const std::string& what,
                time_internal::LogThrottle* throttle) const {
  std::string message =
      "A loop with a period of " + schedule_.period().ToString() + " " + what;
  if (throttle->Admit(Time::MonoTime(), &message)) {
    time_internal::LogWarning(message);
  }
}

}  // namespace cyber
}  // namespace apollo
