#ifndef CYBER_EVENT_CLOCK_CYCLE_COUNTER_H_
#define CYBER_EVENT_CLOCK_CYCLE_COUNTER_H_

#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

// Reads the processor's cycle counter. The read is not ordered against the
// instructions around it, which makes it cheaper than clock_gettime().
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

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_CLOCK_CYCLE_COUNTER_H_
