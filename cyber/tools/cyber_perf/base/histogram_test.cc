#include "cyber/tools/cyber_perf/base/histogram.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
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

TEST(Histogram, ZerosCountTheSameAtOnceAsOneByOne) {
  for (const int zeros : {0, 1, 100, 200, 70'000, 140'000}) {
    Histogram at_once;
    for (int i = 1; i <= 50; ++i) {
      at_once.Add(i * 1000);
    }
    Histogram one_by_one = at_once;
    at_once.AddZeros(zeros);
    for (int i = 0; i < zeros; ++i) {
      one_by_one.Add(0);
    }
    EXPECT_EQ(at_once.count(), 50 + zeros);
    EXPECT_EQ(at_once.min(), one_by_one.min());
    EXPECT_EQ(at_once.Bins().front().count, one_by_one.Bins().front().count);
    EXPECT_EQ(at_once.Permille(900), one_by_one.Permille(900));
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

// A histogram and a plain count of its values, which must be below 128 in size.
// Each of those has a bucket of its own, so all answers are exact.
struct Modelled {
  void Add(int64_t ns, int64_t times) {
    counts[ns] += times;
    for (; times > 0; --times) {
      histogram.Add(ns);
    }
  }

  void Add(const Modelled& other) {
    histogram.Add(other.histogram);
    for (const auto& [ns, count] : other.counts) {
      counts[ns] += count;
    }
  }

  void Check() const {
    int64_t total = 0;
    int64_t sum = 0;
    for (const auto& [ns, count] : counts) {
      total += count;
      sum += ns * count;
    }
    ASSERT_EQ(histogram.count(), total);
    ASSERT_EQ(histogram.sum(), static_cast<double>(sum));
    ASSERT_EQ(histogram.CountAbove(-128), total);
    int64_t so_far = 0;
    int permille = 0;
    for (const auto& [ns, count] : counts) {
      so_far += count;
      ASSERT_EQ(histogram.CountAbove(ns), total - so_far);
      for (; total * permille <= so_far * 1000; permille += 50) {
        ASSERT_EQ(histogram.Permille(permille), ns);
      }
    }
    for (const Histogram::Bin& bin : histogram.Bins()) {
      total -= bin.count;
    }
    ASSERT_EQ(total, 0);
  }

  Histogram histogram;
  std::map<int64_t, int64_t> counts;
};

TEST(Histogram, AgreesWithAPlainCountWhenFilledMergedAndCopied) {
  std::mt19937_64 random(1);
  // These lead to lists, to counters, and to counters that wrap.
  constexpr int64_t kTimes[] = {1, 2, 50, BucketCounts::kCarry - 1};
  for (int trial = 0; trial < 40; ++trial) {
    Modelled all[3];
    const int64_t reach = trial < 20 ? 2 : 127;
    for (int step = 0; step < 30; ++step) {
      Modelled& one = all[random() % 3];
      const Modelled& other = all[random() % 3];
      if (const int choice = random() % 8; choice == 0) {
        one = other;
      } else if (choice < 3) {
        one.Add(other);
      } else {
        one.Add(static_cast<int64_t>(random() % (2 * reach + 1)) - reach,
                kTimes[random() % (1 + trial % 4)]);
      }
      for (const Modelled& each : all) {
        ASSERT_NO_FATAL_FAILURE(each.Check()) << trial << " " << step;
      }
    }
  }
}

TEST(Histogram, IsExactAroundTheEndOfItsListAndTheWrapOfACounter) {
  for (const int64_t edge :
       {int64_t{BucketCounts::kMaxListed}, BucketCounts::kCarry}) {
    Modelled one;
    one.Add(7, edge - 2);
    for (const int64_t ns : {7, 7, 7, 7, -100, 100}) {
      one.Add(ns, 1);
      one.Check();
    }
  }
}

TEST(FineHistogram, HoldsTheWidestRange) {
  FineHistogram histogram;
  for (size_t i = 1; i <= BucketCounts::kMaxListed; ++i) {
    histogram.Add(INT64_MAX);
    histogram.Add(-INT64_MAX);
    ASSERT_EQ(histogram.CountAbove(0), i);
    ASSERT_EQ(histogram.Bins().front().low_ns, -INT64_MAX);
    ASSERT_EQ(histogram.Bins().back().high_ns, INT64_MAX);
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
