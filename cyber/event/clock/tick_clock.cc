#include "cyber/event/clock/tick_clock.h"

#include <ctime>
#include <fstream>
#include <limits>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace apollo {
namespace cyber {
namespace event {

namespace {

uint64_t ReadNs(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1000000000 + now.tv_nsec;
}

}  // namespace

bool CycleCounterIsTrustworthy() {
  std::string source;
  std::ifstream(
      "/sys/devices/system/clocksource/clocksource0/current_clocksource") >>
      source;
#if defined(__x86_64__)
  constexpr unsigned kPowerLeaf = 0x80000007;
  constexpr unsigned kInvariantTsc = 1u << 8;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid(kPowerLeaf, &eax, &ebx, &ecx, &edx);
  return (edx & kInvariantTsc) != 0 && source == "tsc";
#elif defined(__aarch64__)
  return source == "arch_sys_counter";
#else
  return false;
#endif
}

uint64_t MonotonicNs() { return ReadNs(CLOCK_MONOTONIC); }

ClockSample SystemTickClock::Sample() {
  // An interrupt can come between the reads, so keep the quickest of a few
  // tries.
  constexpr int kTries = 4;
  ClockSample best = {};
  uint64_t best_width = std::numeric_limits<uint64_t>::max();
  for (int i = 0; i < kTries; ++i) {
    const uint64_t before = MonotonicNs();
    const uint64_t ticks = Ticks();
    const uint64_t wall_ns = ReadNs(CLOCK_REALTIME);
    const uint64_t width = MonotonicNs() - before;
    if (width < best_width) {
      best_width = width;
      best = {ticks, before + width / 2, wall_ns};
    }
  }
  return best;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
