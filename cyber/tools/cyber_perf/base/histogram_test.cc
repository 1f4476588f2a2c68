#include "cyber/tools/cyber_perf/base/histogram.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

TEST(FineHistogram, HasCloserQuantilesAndTheSameBins) {
  Histogram plain;
  FineHistogram fine;
  for (int64_t ns = 0; ns < 100'000; ns += 7) {
    plain.Add(ns * ns);
    fine.Add(ns * ns);
  }
  const double median_ns = 49'994.0 * 49'994.0;
  EXPECT_NEAR(fine.Permille(500), median_ns, median_ns / 1000);
  const auto bins = fine.Bins();
  ASSERT_EQ(bins.size(), plain.Bins().size());
  for (size_t i = 0; i < bins.size(); ++i) {
    EXPECT_EQ(bins[i].high_ns, plain.Bins()[i].high_ns);
  }
}

TEST(Histogram, PercentilesAreWithin1PercentAndBinsExactAtAnyScaleAndSign) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<int64_t> values(1 + random() % 500);
    Histogram histogram;
    for (int64_t& value : values) {
      value = static_cast<int64_t>(random()) >> (2 + random() % 62);
      histogram.Add(value);
    }
    std::sort(values.begin(), values.end());
    for (const int permille : {1, 500, 900, 990, 999}) {
      const int64_t exact = values[(values.size() * permille + 999) / 1000 - 1];
      EXPECT_LE(std::abs(histogram.Permille(permille) - exact),
                std::abs(exact) / 100);
    }
    EXPECT_EQ(histogram.min(), values.front());
    EXPECT_EQ(histogram.max(), values.back());
    auto next = values.begin();
    for (const Histogram::Bin& bin : histogram.Bins()) {
      EXPECT_EQ(next,
                std::lower_bound(values.begin(), values.end(), bin.low_ns));
      next += bin.count;
      EXPECT_EQ(next,
                std::upper_bound(values.begin(), values.end(), bin.high_ns));
    }
    EXPECT_EQ(next, values.end());
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
