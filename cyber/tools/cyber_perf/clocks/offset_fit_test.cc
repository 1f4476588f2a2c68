#include "cyber/tools/cyber_perf/clocks/offset_fit.h"

#include <cstdlib>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kSecondNs = 1'000'000'000;

// However unlike the ways are, however few the messages, and also far from
// them.
TEST(OffsetFit, BoundsTheErrorOfAnyEvenClock) {
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    std::mt19937_64 random(seed);
    const auto up_to = [&](int64_t most) {
      return static_cast<int64_t>(random() % static_cast<uint64_t>(most + 1));
    };
    const OffsetLine truth = {0, up_to(100 * kSecondNs) - 50 * kSecondNs,
                              static_cast<double>(up_to(1000) - 500) / 1e6};
    const int64_t delays_ns[] = {up_to(3'000'000), up_to(300'000)};
    const int64_t jitter_ns = up_to(int64_t{1000} << up_to(12));
    std::vector<OffsetLimit> limits;
    int64_t at_ns = up_to(10 * kSecondNs);
    for (int64_t i = 0, count = 4 + up_to(400); i < count; ++i) {
      at_ns += 1 + up_to(kSecondNs / 20);
      const bool is_ceiling = i < 2 ? i == 0 : up_to(3) == 0;
      const int64_t delay_ns = 2 + delays_ns[is_ceiling] + up_to(jitter_ns);
      limits.push_back({at_ns,
                        truth.At(at_ns) + (is_ceiling ? delay_ns : -delay_ns),
                        is_ceiling});
    }
    const OffsetFit fit =
        FitBothWays(limits, {0, at_ns + up_to(60 * kSecondNs)});
    for (const auto& [line, error] : fit.pieces) {
      ASSERT_LT(error.at_begin_ns, kSecondNs) << seed;
      const auto miss_at = [&, &piece = line](int64_t ns) {
        return std::abs(piece.At(ns) - truth.At(ns));
      };
      ASSERT_LE(miss_at(error.span.begin_ns), error.at_begin_ns) << seed;
      ASSERT_LE(miss_at(error.span.end_ns), error.at_end_ns) << seed;
    }
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
