#ifndef CYBER_TIME_TIME_SOURCE_H_
#define CYBER_TIME_TIME_SOURCE_H_

#include <cstdint>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// The mock clock moves only in steps. A step up to this long counts as time
// that has passed. A longer one is a forward jump, such as a seek in a replay.
constexpr Duration kForwardJumpThreshold = Duration::FromSeconds(1);

// Counts the jumps of a time source. Each reader detects new jumps by comparing
// the counts with those that it saw last.
struct JumpHistory {
  uint32_t mode_changes = 0;
  uint32_t rewinds = 0;
  uint32_t forward_jumps = 0;
  Duration last_forward_jump;
  // These describe the last rewind or change of mode: its size, and the time
  // just after it.
  Duration last_discontinuity;
  Time resumed_at;
};

// Holds what a TimeSource said at one instant.
struct Reading {
  Time now;
  bool mocked = false;  // If this is false, `now` is monotonic time.
  JumpHistory jumps;
};

// Rate and the timer manager read the time from this interface. Thread-safe.
class TimeSource {
 public:
  virtual ~TimeSource() = default;

  virtual Reading Read() = 0;

  // Blocks until `deadline`, or until the time is set after the reading `last`.
  // It may return sooner. Returns false if the process is shutting down and the
  // deadline may therefore never come.
  virtual bool Wait(const Reading& last, Time deadline) = 0;
};

class MonotonicSource final : public TimeSource {
 public:
  Reading Read() override { return {Time::MonoTime(), false, {}}; }
  bool Wait(const Reading& last, Time deadline) override;
};

// Minimises the calling thread's timer slack until it is destroyed. By default
// the kernel may end each timed wait 50 us late, to batch wake-ups.
class ScopedMinimumTimerSlack {
 public:
  ScopedMinimumTimerSlack();
  ~ScopedMinimumTimerSlack();
  ScopedMinimumTimerSlack(const ScopedMinimumTimerSlack&) = delete;
  ScopedMinimumTimerSlack& operator=(const ScopedMinimumTimerSlack&) = delete;

 private:
  const int64_t saved_slack_ns_;
};

// Cyber RT does not notify anyone of shutdown, so a wait that may last for ever
// checks IsShutdown() this often.
constexpr Duration kShutdownPollInterval = Duration::FromMilliseconds(20);

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_TIME_SOURCE_H_
