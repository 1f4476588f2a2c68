#include "cyber/tools/cyber_perf/explain/history.h"

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

Stint RunOf(absl::string_view task, int64_t begin_ns, int64_t end_ns) {
  return {Stint::kRun, 0, task, {begin_ns, end_ns}, begin_ns};
}

TEST(History, FindsBriefAndLongStintsUntilItForgetsThem) {
  History history;
  history.Add(RunOf("before", 0, 90'000));
  history.Add(RunOf("brief", 150'000, 250'000));
  history.Add(RunOf("after", 300'000, 400'000));
  history.Add(RunOf("long", 10, 1'000'000'000));
  const auto names = [&] {
    std::string text;
    for (const Stint* stint : history.StintsIn(0, {100'000, 200'000})) {
      text += std::string(stint->task) + " ";
    }
    return text;
  };
  EXPECT_EQ(names(), "long brief ");
  history.ForgetBefore(500'000);
  EXPECT_EQ(names(), "long ");
  EXPECT_FALSE(history.Remembers({100'000, 200'000}));
}

TEST(History, KeepsOnlyTheSumOfAStormOfShortRuns) {
  constexpr int64_t kRuns = 1'000'000;
  History history;
  for (int64_t i = 0; i < kRuns; ++i) {
    history.Add(RunOf("tiny", i * 4000, i * 4000 + 1000));
  }
  const std::vector<const Stint*> stints =
      history.StintsIn(0, {0, kMaxStampNs});
  int64_t run_ns = 0;
  for (const Stint* stint : stints) {
    run_ns += stint->usage ? stint->usage->cpu_ns : stint->span.length_ns();
  }
  EXPECT_LT(stints.size(), 70'000U);
  EXPECT_EQ(run_ns, kRuns * 1000);
}

}  // namespace

}  // namespace apollo::cyber::perf
