#include "cyber/event/clock/tick_clock.h"

#include <chrono>
#include <cstdint>
#include <thread>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

constexpr uint64_t kMs = 1000000;

TEST(TickClockTest, TicksOfEitherKindRiseWithTheMonotonicClock) {
  for (const bool counts_cycles : {false, true}) {
    SystemTickClock clock(counts_cycles);
    const uint64_t before = clock.Ticks();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const ClockSample first = clock.Sample();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const ClockSample second = clock.Sample();
    EXPECT_LT(before, first.ticks);
    EXPECT_LT(first.ticks, second.ticks);
    EXPECT_GE(second.monotonic_ns - first.monotonic_ns, kMs);
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
