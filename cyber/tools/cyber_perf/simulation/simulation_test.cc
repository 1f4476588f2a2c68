#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/simulation/judge.h"
#include "cyber/tools/cyber_perf/simulation/scenario.h"

namespace apollo::cyber::perf::simulation {
namespace {

constexpr uint64_t kSystems = 300;

struct Outcome {
  Score score;
  std::vector<std::string> first_misses;
};

// The tests share one run, because it takes seconds.
const Outcome& QuickShare() {
  static const Outcome* const outcome = [] {
    auto* result = new Outcome;
    for (uint64_t seed = 1; seed <= kSystems; ++seed) {
      if (const auto misses = Judge(seed, /*keep=*/"", &result->score);
          !misses.empty()) {
        result->first_misses.push_back(misses.front());
      }
    }
    return result;
  }();
  return *outcome;
}

TEST(SimulationTest, AnalyserMeetsEveryBar) {
  const auto& [score, first_misses] = QuickShare();
  EXPECT_EQ(score.broken_limits.missed, 0);
  EXPECT_EQ(score.figures.missed, 0);
  EXPECT_EQ(score.sound_systems.missed, 0);
  EXPECT_TRUE(first_misses.empty())
      << "To look into one, run: simulate --systems=1 --first_seed=SEED "
         "--keep=DIR\n"
      << absl::StrJoin(first_misses, "\n");
}

TEST(SimulationTest, EveryVarietyFaultAndSpoilOccurs) {
  EXPECT_THAT(QuickShare().score.traits, testing::IsSupersetOf(AllTraits()));
}

TEST(SimulationTest, EveryBarIsReallyTried) {
  const Score& score = QuickShare().score;
  EXPECT_GT(score.broken_limits.tried, 3 * kSystems);
  EXPECT_GT(score.figures.tried, 30 * kSystems);
  EXPECT_GT(score.sound_systems.tried, kSystems / 6);
  // Six times have six statistics each, and there are five other limits. Each
  // is tried by name and by glob.
  EXPECT_EQ(score.kinds_of_limit.size(), (6 * 6 + 5) * 2)
      << absl::StrJoin(score.kinds_of_limit, "\n");
}

TEST(SimulationTest, SeedRepeats) {
  Score first;
  Score second;
  EXPECT_EQ(Judge(7, /*keep=*/"", &first).size(),
            Judge(7, /*keep=*/"", &second).size());
  EXPECT_EQ(first.traits, second.traits);
  EXPECT_EQ(first.kinds_of_limit, second.kinds_of_limit);
}

}  // namespace
}  // namespace apollo::cyber::perf::simulation
