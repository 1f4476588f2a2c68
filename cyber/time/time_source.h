#ifndef CYBER_TIME_TIME_SOURCE_H_
#define CYBER_TIME_TIME_SOURCE_H_

#include <cstdint>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// The mock clock moves only in steps. One longer than this is a leap: time that
// was passed over rather than lived through.
constexpr Duration kLongestOrdinaryStep = Duration::FromSeconds(1);

// A source's jumps so far. Any number of readers can each compare it with what
// they last saw.
struct JumpHistory {
  uint32_t mode_changes = 0;
  uint32_t rewinds = 0;
  uint32_t leaps = 0;
  Duration last_leap;
  // Of the last change of mode or rewind: its size, and the time that it led
  // to.
  Duration last_break;
  Time resumed_at;
};

struct Reading {
  Time now;
  bool mocked = false;  // Otherwise `now` is monotonic time.
  JumpHistory jumps;
};

// Where Rate and the timer manager get their time. Thread-safe.
class TimeSource {
 public:
  virtual ~TimeSource() = default;

  virtual Reading Read() = 0;

  // Blocks until `deadline`, or until the time is set after the reading `last`.
  // May return sooner. Returns false if shutdown means that it may never come.
  virtual bool Wait(const Reading& last, Time deadline) = 0;
};

class MonotonicSource final : public TimeSource {
 public:
  Reading Read() override { return {Time::MonoTime(), false, {}}; }
  bool Wait(const Reading& last, Time deadline) override;
};

// While it lives, this thread's timed waits end as promptly as a timerfd's. By
// default the kernel may add 50 us to each, to batch wake-ups.
class ScopedPromptWakeups {
 public:
  ScopedPromptWakeups();
  ~ScopedPromptWakeups();
  ScopedPromptWakeups(const ScopedPromptWakeups&) = delete;
  ScopedPromptWakeups& operator=(const ScopedPromptWakeups&) = delete;

 private:
  const int64_t usual_slack_ns_;
};

// Cyber RT does not notify anyone of shutdown, so a wait that may last for ever
// checks IsShutdown() this often.
constexpr Duration kShutdownPollInterval = Duration::FromMilliseconds(20);

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_TIME_SOURCE_H_
