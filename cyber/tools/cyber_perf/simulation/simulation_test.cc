#include <cstdint>
#include <map>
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

class SimulationTest : public testing::TestWithParam<Tracing> {
 protected:
  // The tests share one run, because it takes seconds.
  static const Outcome& QuickShare() {
    static auto* const outcomes = new std::map<Tracing, Outcome>;
    const auto [entry, is_new] = outcomes->try_emplace(GetParam());
    Outcome& outcome = entry->second;
    for (uint64_t seed = 1; is_new && seed <= kSystems; ++seed) {
      if (const auto misses =
              Judge(GetParam(), seed, /*keep=*/"", &outcome.score);
          !misses.empty()) {
        outcome.first_misses.push_back(misses.front());
      }
    }
    return outcome;
  }

  static bool HasFlows() { return GetParam() == Tracing::kFlows; }
};

TEST_P(SimulationTest, AnalyserMeetsEveryBar) {
  const auto& [score, first_misses] = QuickShare();
  EXPECT_EQ(score.broken_limits.missed, 0);
  EXPECT_EQ(score.figures.missed, 0);
  EXPECT_EQ(score.flows.missed, 0);
  EXPECT_EQ(score.sound_systems.missed, 0);
  EXPECT_EQ(score.uncertainties.missed, 0);
  EXPECT_TRUE(first_misses.empty())
      << "To look into one, run: simulate " << (HasFlows() ? "--flows " : "")
      << "--systems=1 --first_seed=SEED --keep=DIR\n"
      << absl::StrJoin(first_misses, "\n");
}

TEST_P(SimulationTest, EveryVarietyFaultAndSpoilOccurs) {
  EXPECT_THAT(QuickShare().score.traits,
              testing::IsSupersetOf(AllTraits(GetParam())));
}

TEST_P(SimulationTest, EveryBarIsReallyTried) {
  const Score& score = QuickShare().score;
  EXPECT_GT(score.broken_limits.tried, 3 * kSystems);
  EXPECT_GT(score.figures.tried, 30 * kSystems);
  EXPECT_GT(score.sound_systems.tried, kSystems / 6);
  EXPECT_GT(score.uncertainties.tried, kSystems / 6);
  EXPECT_GT(score.corrected_latencies, 0);
  if (HasFlows()) {
    EXPECT_GT(score.flows.tried, 30 * kSystems);
    EXPECT_THAT(
        score.kinds_of_limit,
        testing::IsSupersetOf(
            {"channel skipped by name", "channel skipped by glob",
             "task skipped by name", "task skipped by glob",
             "chain reaction.max by name", "chain reaction.max by its ends",
             "chain latency.max by its ends"}));
  } else {
    // Six times have six statistics each, and there are five other limits. Each
    // is tried by name and by glob.
    EXPECT_EQ(score.kinds_of_limit.size(), (6 * 6 + 5) * 2)
        << absl::StrJoin(score.kinds_of_limit, "\n");
  }
}

TEST_P(SimulationTest, SeedRepeats) {
  Score first;
  Score second;
  EXPECT_EQ(Judge(GetParam(), 7, /*keep=*/"", &first).size(),
            Judge(GetParam(), 7, /*keep=*/"", &second).size());
  EXPECT_EQ(first.traits, second.traits);
  EXPECT_EQ(first.kinds_of_limit, second.kinds_of_limit);
}

INSTANTIATE_TEST_SUITE_P(Stages, SimulationTest,
                         testing::Values(Tracing::kStages));
INSTANTIATE_TEST_SUITE_P(Flows, SimulationTest,
                         testing::Values(Tracing::kFlows));

}  // namespace
}  // namespace apollo::cyber::perf::simulation
