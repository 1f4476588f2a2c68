#ifndef CYBER_TIME_CLOCK_SOURCE_H_
#define CYBER_TIME_CLOCK_SOURCE_H_

#include <functional>

#include "cyber/time/settable_clock.h"
#include "cyber/time/time_source.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// Gives a clock's mock time in mock mode. Otherwise it gives monotonic time
// rather than wall time, so that a loop written for simulation is not disturbed
// when the wall clock of a real car is set.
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
  // This is declared last so that it is cancelled before the members that its
  // callback uses are destroyed.
  ClockSubscription subscription_;
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_CLOCK_SOURCE_H_
