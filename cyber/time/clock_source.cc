#include "cyber/time/clock_source.h"

#include <utility>

#include "cyber/state.h"

namespace apollo {
namespace cyber {
namespace time_internal {

ClockSource::ClockSource(SettableClock* clock, std::function<void()> on_change)
    : clock_(clock),
      subscription_(clock->Subscribe(
          [this, on_change = std::move(on_change)](const ClockJump&) {
            changed_.NotifyAll();
            if (on_change) {
              on_change();
            }
          })) {}

bool ClockSource::Wait(const Reading& last, Time deadline) {
  const uint32_t seen = changed_.notifications();
  const Reading current = Read();
  if (current.now >= deadline || current.jumps.rewinds != last.jumps.rewinds ||
      current.jumps.mode_changes != last.jumps.mode_changes) {
    return true;
  }
  if (current.mocked) {
    changed_.SleepUntil(
        seen, (Time::MonoTime() + kShutdownPollInterval).ToTimespec());
    return !IsShutdown();
  }
  const ScopedMinimumTimerSlack minimum_slack;
  changed_.SleepUntil(seen, deadline.ToTimespec());
  return true;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
