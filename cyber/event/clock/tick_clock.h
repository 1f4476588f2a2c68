#ifndef CYBER_EVENT_CLOCK_TICK_CLOCK_H_
#define CYBER_EVENT_CLOCK_TICK_CLOCK_H_

#include <cstdint>

#include "cyber/event/clock/cycle_counter.h"

namespace apollo {
namespace cyber {
namespace event {

using recorder_internal::ReadCycleCounter;

// Returns whether the counter runs at a constant rate and agrees between cores.
// It is taken to do so if the kernel keeps its own time by it.
bool CycleCounterIsTrustworthy();

uint64_t MonotonicNs();

// Readings of three clocks, taken at the same moment.
struct ClockSample {
  uint64_t ticks;
  uint64_t monotonic_ns;
  uint64_t wall_ns;
};

// The source of the samples from which the IO thread converts ticks to wall
// time. A tick is the unit in which recording threads stamp their events.
class TickClock {
 public:
  virtual ~TickClock() = default;
  virtual ClockSample Sample() = 0;
};

// The machine's clocks. A tick is a count of the cycle counter if
// `counts_cycles` is true, and otherwise a monotonic nanosecond. Thread-safe.
class SystemTickClock final : public TickClock {
 public:
  explicit SystemTickClock(bool counts_cycles = CycleCounterIsTrustworthy())
      : counts_cycles_(counts_cycles) {}

  bool counts_cycles() const { return counts_cycles_; }
  uint64_t Ticks() const {
    return counts_cycles_ ? ReadCycleCounter() : MonotonicNs();
  }

  ClockSample Sample() override;

 private:
  const bool counts_cycles_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_CLOCK_TICK_CLOCK_H_
