#include "cyber/event/clock/tick_converter.h"

#include <cstdint>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

constexpr uint64_t kMs = 1000000;
constexpr uint64_t kStartNs = 1700000000000000000;

// Samples a machine whose counter runs at 2 GHz, `ms` after it started.
ClockSample At(uint64_t ms, int64_t wall_offset_ns = 0) {
  return {2 * ms * kMs, ms * kMs, kStartNs + ms * kMs + wall_offset_ns};
}

TEST(TickConverterTest, InterpolatesBetweenSamples) {
  TickConverter converter(At(1), At(2));
  const Segment segment = converter.Advance(At(22));
  EXPECT_EQ(segment.step_ns, 0);
  EXPECT_EQ(segment.during.WallNs(At(7).ticks), At(7).wall_ns);
  EXPECT_EQ(segment.after.WallNs(At(500).ticks), At(500).wall_ns);
}

TEST(TickConverterTest, FollowsSlewingWithoutCallingItAStep) {
  TickConverter converter(At(1), At(2));
  ClockSample now = At(2);
  for (int pass = 0; pass < 500; ++pass) {
    const uint64_t elapsed = 20 * kMs + 10000;  // NTP slews up to 500 ppm.
    const ClockSample before = now;
    now = {now.ticks + 40 * kMs, now.monotonic_ns + elapsed,
           now.wall_ns + elapsed};
    const Segment segment = converter.Advance(now);
    ASSERT_EQ(segment.step_ns, 0);
    ASSERT_NEAR(segment.during.WallNs(before.ticks + 20 * kMs) - before.wall_ns,
                0.5 * elapsed, 1);
  }
}

TEST(TickConverterTest, KeepsAStepOutOfTheSegmentInWhichItFell) {
  for (const int64_t step_ns : {-2000000000, 2000000000}) {
    TickConverter converter(At(1), At(2));
    const Segment stepped = converter.Advance(At(22, step_ns));
    EXPECT_EQ(stepped.step_ns, step_ns);
    EXPECT_EQ(stepped.during.WallNs(At(21).ticks), At(21).wall_ns);
    const Segment after = converter.Advance(At(42, step_ns));
    EXPECT_EQ(after.step_ns, 0);
    EXPECT_EQ(after.during.WallNs(At(30).ticks), At(30, step_ns).wall_ns);
  }
}

TEST(TickConverterTest, SurvivesACounterThatRestartsOnResume) {
  TickConverter converter(At(1000), At(2000));
  const auto resumed = [](uint64_t ms) {
    ClockSample sample = At(2000 + ms, 60000 * kMs);
    sample.ticks = At(ms).ticks;
    return sample;
  };
  EXPECT_EQ(converter.Advance(resumed(5)).step_ns, int64_t{60000 * kMs});
  const Segment after = converter.Advance(resumed(25));
  EXPECT_EQ(after.during.WallNs(resumed(10).ticks), resumed(10).wall_ns);
  EXPECT_EQ(after.after.ns_per_tick, 0.5);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
