#include "cyber/tools/cyber_perf/base/time_series.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

using testing::DoubleNear;
using testing::Optional;

constexpr TimeGrid kTenSteps = {1000, 100, 10};

TEST(TimeGrid, HasAtMostSoManyRoundSteps) {
  const TimeGrid grid = TimeGrid::Covering({7, 3607}, 256);
  EXPECT_EQ(grid.step_ns, 20);
  EXPECT_EQ(grid.steps, 181);
  EXPECT_EQ(TimeGrid::Covering({7, 3607}, 0).steps, 0);
}

TEST(TimeSeries, KeepsTheSampleBehindEachMaximum) {
  TimeSeries first(kTenSteps);
  first.Add({1110, 5, 1});
  first.Add({1120, 9, 2});
  first.Add({1130, 9, 3});
  TimeSeries second(kTenSteps);
  second.Add({1140, 8, 4});
  second.Add({1250, -3, 5});
  TimeSeries both;
  both.Add(first);
  both.Add(second);
  EXPECT_EQ(both.At(1).count, 4);
  EXPECT_EQ(both.At(1).max.at_ns, 1120);
  EXPECT_EQ(both.At(1).max.seq, 2U);
  EXPECT_EQ(both.At(2).max.value_ns, -3);
}

TEST(RateSeries, IsFlatWhateverThePeriodIsBesideTheStep) {
  for (const int64_t period_ns : {7, 95, 100, 333}) {
    RateSeries rates(kTenSteps);
    for (int64_t at_ns = 900; at_ns < 2100; at_ns += period_ns) {
      rates.AddPeriod({at_ns, at_ns + period_ns});
    }
    for (int step = 0; step < kTenSteps.steps; ++step) {
      EXPECT_THAT(
          rates.HzAt(step),
          Optional(DoubleNear(1e9 / static_cast<double>(period_ns), 1e-3)));
    }
  }
}

TEST(RateSeries, IsUnknownWhereMostOfAStepIsNotCovered) {
  RateSeries rates(kTenSteps);
  rates.AddPeriod({1051, 1100});
  rates.AddPeriod({1100, 1150});
  rates.AddPeriod({1150, 1150});
  EXPECT_EQ(rates.HzAt(0), std::nullopt);
  EXPECT_THAT(rates.HzAt(1), Optional(2e9 / 50));
  EXPECT_EQ(rates.HzAt(2), std::nullopt);
}

}  // namespace

}  // namespace apollo::cyber::perf
