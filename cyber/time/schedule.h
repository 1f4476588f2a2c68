#ifndef CYBER_TIME_SCHEDULE_H_
#define CYBER_TIME_SCHEDULE_H_

// What Rate and Timer share: when the next tick is due, and how it is going.

#include <cstdint>

#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {

// What follows a tick that is so late that the next is due too. With a period
// of 10, and the tick due at 10 coming at 35:
enum class MissedTickPolicy {
  kCatchUp,  // 35, 35, 35, 40, 50: every tick happens.
  kSkip,     // 35, 40, 50: the phase holds.
  kRestart,  // 35, 45, 55: the spacing holds.
};

struct TickStats {
  uint64_t cycles = 0;
  // Cycles whose work ran past the next deadline.
  uint64_t overruns = 0;
  // Ticks that the policy left out. Those that a clock jump passed do not
  // count.
  uint64_t missed_ticks = 0;
  // From a tick's deadline to the start of its cycle.
  Duration last_lateness;
  Duration worst_lateness;
  // When following Clock: steps back, changes of mode, and single steps forward
  // that exceed a second and pass over a tick. The size is negative for a step
  // back.
  uint64_t clock_jumps = 0;
  Duration last_clock_jump;
};

namespace time_internal {

// The arithmetic of a periodic deadline. It is told the time, and reads no
// clock.
class Schedule {
 public:
  Schedule() = default;
  // The first deadline is one period after `start`. `period` is not negative.
  Schedule(Duration period, MissedTickPolicy policy, const Reading& start);

  Duration period() const { return period_; }
  Time deadline() const { return deadline_; }
  // When the current cycle began, and when it should have.
  Time cycle_start() const { return cycle_start_; }
  Time planned_start() const { return deadline_ - period_; }
  const TickStats& stats() const { return stats_; }

  // Starts the grid afresh, and keeps the statistics.
  void Restart(const Reading& start);
  void Restart(Duration period, MissedTickPolicy policy, const Reading& start);

  // Re-anchors if the clock has gone back or changed mode since the last call.
  // Call it with each new reading, before anything else.
  void FollowJumps(const Reading& reading);

  // The current cycle's work is done. Returns whether it overran.
  bool EndCycle(const Reading& reading);

  // The deadline has come: begins the next cycle.
  void BeginCycle(const Reading& reading);

 private:
  bool HasLeapt(const Reading& reading) const;
  void AnchorAt(Time start);

  Duration period_;
  MissedTickPolicy policy_ = MissedTickPolicy::kRestart;
  uint32_t seen_mode_changes_ = 0;
  uint32_t seen_rewinds_ = 0;
  uint32_t seen_leaps_ = 0;
  Time deadline_;
  Time cycle_start_;
  TickStats stats_;
};

}  // namespace time_internal

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_SCHEDULE_H_
