#ifndef CYBER_EVENT_CLOCK_TICK_CLOCK_H_
#define CYBER_EVENT_CLOCK_TICK_CLOCK_H_

#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {

// The processor's cycle counter. The read is not ordered against the
// instructions around it, which is what makes it cheaper than the kernel's.
inline uint64_t ReadCycleCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return 0;
#endif
}

// Whether the counter runs at one rate and agrees between cores: that is,
// whether the kernel keeps its own time by it.
bool CycleCounterIsTrustworthy();

uint64_t MonotonicNs();

// One moment on three clocks.
struct ClockSample {
  uint64_t ticks;
  uint64_t monotonic_ns;
  uint64_t wall_ns;
};

// Where the recorder's IO thread learns what a tick means.
class TickClock {
 public:
  virtual ~TickClock() = default;
  virtual ClockSample Sample() = 0;
};

// Ticks are the cycle counter's, or else monotonic nanoseconds. Thread-safe.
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
