#include "cyber/time/schedule.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace time_internal {

Schedule::Schedule(Duration period, MissedTickPolicy policy,
                   const Reading& start) {
  Restart(period, policy, start);
}

void Schedule::Restart(Duration period, MissedTickPolicy policy,
                       const Reading& start) {
  period_ = period;
  policy_ = policy;
  Restart(start);
}

void Schedule::Restart(const Reading& start) {
  seen_mode_changes_ = start.jumps.mode_changes;
  seen_rewinds_ = start.jumps.rewinds;
  seen_forward_jumps_ = start.jumps.forward_jumps;
  StartCycleAt(start.now);
}

void Schedule::FollowJumps(const Reading& reading) {
  const JumpHistory& jumps = reading.jumps;
  const uint32_t mode_changes = jumps.mode_changes - seen_mode_changes_;
  const uint32_t rewinds = jumps.rewinds - seen_rewinds_;
  if (mode_changes == 0 && rewinds == 0) {
    return;
  }
  seen_mode_changes_ = jumps.mode_changes;
  seen_rewinds_ = jumps.rewinds;
  stats_.clock_jumps += mode_changes + rewinds;
  stats_.last_clock_jump = jumps.last_discontinuity;
  // A step back within the current cycle keeps the deadline. Otherwise a clock
  // that jitters could postpone the tick for ever.
  if (mode_changes != 0 || jumps.resumed_at < planned_start()) {
    StartCycleAt(jumps.resumed_at);
  }
}

bool Schedule::EndCycle(const Reading& reading) {
  // A cycle that began after the next deadline is catching up. It overruns only
  // if it takes more than a period itself.
  const Time allowed =
      cycle_start_ <= deadline_ ? deadline_ : cycle_start_ + period_;
  const bool overran = reading.now > allowed && !JumpedOverTick(reading);
  stats_.overruns += overran;
  return overran;
}

void Schedule::BeginCycle(const Reading& reading) {
  ++stats_.cycles;
  if (JumpedOverTick(reading)) {
    ++stats_.clock_jumps;
    stats_.last_clock_jump = reading.jumps.last_forward_jump;
    stats_.last_lateness = Duration();
    Restart(reading);
    return;
  }
  seen_forward_jumps_ = reading.jumps.forward_jumps;
  cycle_start_ = reading.now;

  const Duration lateness = reading.now - deadline_;
  stats_.last_lateness = lateness;
  stats_.worst_lateness = std::max(stats_.worst_lateness, lateness);

  const int64_t ticks_passed = period_.IsZero() ? 0 : lateness / period_;
  if (policy_ == MissedTickPolicy::kSkip) {
    stats_.missed_ticks += ticks_passed;
    deadline_ += period_ * ticks_passed;
  } else if (policy_ == MissedTickPolicy::kRestart && lateness > period_) {
    stats_.missed_ticks += ticks_passed;
    deadline_ = reading.now;
  }
  deadline_ += period_;
}

bool Schedule::JumpedOverTick(const Reading& reading) const {
  return reading.jumps.forward_jumps != seen_forward_jumps_ &&
         reading.now - deadline_ >= period_;
}

void Schedule::StartCycleAt(Time start) {
  cycle_start_ = start;
  deadline_ = start + period_;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
