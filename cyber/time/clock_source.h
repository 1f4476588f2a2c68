#ifndef CYBER_TIME_CLOCK_SOURCE_H_
#define CYBER_TIME_CLOCK_SOURCE_H_

#include <functional>

#include "cyber/time/settable_clock.h"
#include "cyber/time/time_source.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// Follows a clock: its mock time in mock mode, and otherwise monotonic time, so
// that code written for simulation is safe from wall-clock steps on the road.
class ClockSource final : public TimeSource {
 public:
  // Calls `on_change`, if given, whenever the clock has been set.
  explicit ClockSource(SettableClock* clock,
                       std::function<void()> on_change = nullptr);

  Reading Read() override { return clock_->Read(); }
  bool Wait(const Reading& last, Time deadline) override;

 private:
  const SettableClock* const clock_;
  Wakeup changed_;
  ClockSubscription subscription_;  // Last, so that it ends first.
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_CLOCK_SOURCE_H_
