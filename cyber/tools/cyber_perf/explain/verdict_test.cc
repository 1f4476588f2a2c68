#include "cyber/tools/cyber_perf/explain/verdict.h"

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

constexpr int64_t kMs = 1'000'000;

// Judges a step that comes after some usual computing.
std::optional<Verdict> Judge(StepKind kind, int64_t length_ns, int64_t usual_ns,
                             int64_t computing_ns = 6 * kMs,
                             const Evidence& evidence = {}) {
  return FindCause(
      {{{0, Phase::kTask, StepKind::kComputing},
        0,
        "",
        "",
        {},
        computing_ns,
        computing_ns},
       {{1, Phase::kTask, kind}, 0, "", "", {}, length_ns, usual_ns, evidence}},
      computing_ns + usual_ns);
}

TEST(Verdict, NeedsMoreThanATimeSlice) {
  EXPECT_FALSE(Judge(StepKind::kPreempted, 4 * kMs, 0));
  EXPECT_TRUE(Judge(StepKind::kPreempted, 5 * kMs, 0).value().is_notable);
}

TEST(Verdict, NeedsAStepToDoubleHoweverLongTheRestIs) {
  EXPECT_FALSE(Judge(StepKind::kComputing, 59 * kMs, 30 * kMs));
  EXPECT_EQ(Judge(StepKind::kBlocked, 10 * kMs, 0, 500 * kMs).value().step, 1U);
}

TEST(Verdict, NamesASmallDelayOfSomethingTiny) {
  EXPECT_FALSE(
      Judge(StepKind::kBlocked, 2 * kMs, 0, kMs / 10).value().is_notable);
}

TEST(Verdict, BlamesUsualContentionButNotUsualWork) {
  EXPECT_TRUE(Judge(StepKind::kPreempted, 12 * kMs, 11 * kMs).value().is_usual);
  EXPECT_FALSE(Judge(StepKind::kBlocked, 12 * kMs, 11 * kMs));
}

TEST(Verdict, BlamesATickOnlyIfItFailedToCome) {
  Evidence evidence;
  evidence.period_ns = 100 * kMs;
  EXPECT_FALSE(Judge(StepKind::kNextTick, 99 * kMs, kMs, kMs, evidence));
  EXPECT_TRUE(Judge(StepKind::kNextTick, 300 * kMs, kMs, kMs, evidence));
}

TEST(Verdict, BlamesATimerThatAlwaysOverruns) {
  Evidence evidence;
  evidence.period_ns = 10 * kMs;
  evidence.overrun_call_ns = 12 * kMs;
  const Verdict verdict =
      Judge(StepKind::kComputing, 12 * kMs, 12 * kMs, 0, evidence).value();
  EXPECT_EQ(verdict.kind, StepKind::kOverrun);
  EXPECT_TRUE(verdict.is_notable);
}

}  // namespace

}  // namespace apollo::cyber::perf
