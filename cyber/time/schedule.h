#ifndef CYBER_TIME_SCHEDULE_H_
#define CYBER_TIME_SCHEDULE_H_

// Rate and Timer share this code, which computes when the next tick is due and
// keeps the statistics.

#include <cstdint>

#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {

// Decides what happens when a tick is so late that the next one is due too. The
// examples have a period of 10, and the tick that was due at 10 comes at 35.
enum class MissedTickPolicy {
  kCatchUp,  // 35, 35, 35, 40, 50: every tick happens.
  kSkip,     // 35, 40, 50: ticks keep their phase.
  kRestart,  // 35, 45, 55: ticks keep their spacing.
};

struct TickStats {
  uint64_t cycles = 0;
  // Counts the cycles whose work ran past the next deadline.
  uint64_t overruns = 0;
  // Counts the ticks that the policy left out, but not those that a clock jump
  // passed over.
  uint64_t missed_ticks = 0;
  // Lateness is the time from a tick's deadline to the start of its cycle.
  Duration last_lateness;
  Duration worst_lateness;
  // With `follow_clock`, counts steps back, changes of mode, and single steps
  // forward that exceed a second and pass over a tick. The size of the last
  // jump is negative if it was a step back.
  uint64_t clock_jumps = 0;
  Duration last_clock_jump;
};

namespace time_internal {

// Computes periodic deadlines. The caller passes the time in, so this class
// reads no clock. Not thread-safe.
class Schedule {
 public:
  Schedule() = default;
  // The first deadline is one period after `start`. `period` is not negative.
  Schedule(Duration period, MissedTickPolicy policy, const Reading& start);

  Duration period() const { return period_; }
  Time deadline() const { return deadline_; }
  // These return when the current cycle began, and when it should have begun.
  Time cycle_start() const { return cycle_start_; }
  Time planned_start() const { return deadline_ - period_; }
  const TickStats& stats() const { return stats_; }

  // These put the next deadline one period after `start`, and keep the
  // statistics.
  void Restart(const Reading& start);
  void Restart(Duration period, MissedTickPolicy policy, const Reading& start);

  // Restarts the schedule if, since the last call, the clock has changed mode
  // or gone back to before the current cycle. Call this with each new reading
  // before any other method.
  void FollowJumps(const Reading& reading);

  // Call this when the cycle's work is done. Returns whether the cycle overran.
  bool EndCycle(const Reading& reading);

  // Call this when the deadline has come. Begins the next cycle.
  void BeginCycle(const Reading& reading);

 private:
  // Returns whether a forward jump of the clock has passed over a whole tick.
  bool JumpedOverTick(const Reading& reading) const;
  void StartCycleAt(Time start);

  Duration period_;
  MissedTickPolicy policy_ = MissedTickPolicy::kRestart;
  uint32_t seen_mode_changes_ = 0;
  uint32_t seen_rewinds_ = 0;
  uint32_t seen_forward_jumps_ = 0;
  Time deadline_;
  Time cycle_start_;
  TickStats stats_;
};

}  // namespace time_internal

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_SCHEDULE_H_
