// Limits on the parts of a run, and their changes between two runs.

#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"
#include "cyber/tools/cyber_perf/testing/test_runs.h"

namespace apollo::cyber::perf {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// Checks one rule for all tasks.
std::string Check(const TestTrace& trace, absl::string_view limits) {
  const TestDirectory directory;
  const auto rules = ReadBudget(directory.Write(
      "budget.txt", absl::StrCat("task { name: '*' ", limits, " }")));
  EXPECT_TRUE(rules.ok()) << rules.status();
  const auto result =
      CheckTraces(rules.value(), {directory.Add("a", trace)}, {}, {});
  std::ostringstream out;
  PrintVerdicts(result.value().verdicts, /*with_held=*/false, out);
  return out.str();
}

TestTrace Sound() { return TestRuns(6 * kMs, TestUsage(kMs, 2 * kMs)); }

constexpr const char* kWideLimits[] = {
    "cpu_time { max: '1s' }", "preempted_time { max: '1s' }",
    "blocked_time { max: '1s' }", "max_cpu_load_percent: 100"};

TEST(PartLimits, HoldAtTheirValuesAndBreakAbove) {
  EXPECT_EQ(Check(Sound(),
                  "cpu_time { max: '1ms' } preempted_time { max: '2ms' } "
                  "blocked_time { max: '3ms' } max_cpu_load_percent: 10.1"),
            "PASS: 0 broken, 4 held\n");
  EXPECT_THAT(
      Check(Sound(),
            "cpu_time { max: '999us' } preempted_time { max: '1999us' } "
            "blocked_time { max: '2999us' } max_cpu_load_percent: 9.9"),
      HasSubstr("FAIL: 4 broken, 0 held"));
}

TEST(PartLimits, EmptyRunsDoNotHelpThem) {
  EXPECT_THAT(Check(TestReader(6 * kMs, TestUsage(4 * kMs)),
                    "cpu_time { p50: '100us' mean: '3.5ms' } "
                    "blocked_time { p50: '1ms' }"),
              AllOf(HasSubstr("mean 3.50 ms, measured 4.00 ms in its runs"),
                    HasSubstr("FAIL: 3 broken, 0 held")));
}

TEST(PartLimits, CoverACallbackThatTakesSeveralRuns) {
  EXPECT_THAT(Check(TestSleeper(),
                    "cpu_time { max: '1.5ms' } blocked_time { max: '1ms' }"),
              AllOf(HasSubstr("measured 2.00 ms in its callbacks"),
                    HasSubstr("measured 8.00 ms in its callbacks"),
                    HasSubstr("FAIL: 2 broken")));
  EXPECT_THAT(Check(TestSleeper(),
                    "cpu_time { max: '2ms' } blocked_time { max: '8ms' }"),
              StartsWith("PASS"));
}

TEST(PartLimits, CoverWorkThatWasHandedOver) {
  const TestTrace trace = TestWorker(9 * kMs, TestUsage(4 * kMs, 2 * kMs));
  EXPECT_THAT(Check(trace,
                    "cpu_time { p50: '4.9ms' } preempted_time { max: '1ms' } "
                    "blocked_time { max: '1ms' } max_cpu_load_percent: 9.9"),
              AllOf(HasSubstr("measured 5.00 ms in work that it handed over"),
                    HasSubstr("measured 2.00 ms in work that it handed over"),
                    HasSubstr("measured 3.00 ms in work that it handed over"),
                    HasSubstr("with 8.0"), HasSubstr("FAIL: 4 broken")));
  EXPECT_THAT(Check(trace,
                    "cpu_time { max: '5ms' } preempted_time { max: '2ms' } "
                    "blocked_time { max: '3ms' } max_cpu_load_percent: 10.2"),
              StartsWith("PASS"));
}

TEST(PartLimits, CannotBeShownIfACallbackOrAJobLacksThePart) {
  EXPECT_THAT(Check(TestWorker(9 * kMs, Undivided(kMs)), kWideLimits[2]),
              AllOf(StartsWith("UNSHOWN"), HasSubstr("100 jobs")));
  EXPECT_THAT(
      Check(Sound().Callback("t", {"/a", 1, 1}, 0, 16 * kMs), kWideLimits[0]),
      AllOf(StartsWith("UNSHOWN"), HasSubstr("1 callback")));
}

TEST(PartLimits, BlockedTimeCannotBeShownIfACallbackNeverWakes) {
  TestTrace trace = TestSleeper();
  trace.Receive({"/a", 1, 1}, 0).Close(9 * kSecond);
  for (uint64_t seq = 2; seq < 9; ++seq) {
    trace.Receive({"/a", 1, seq}, seq * kSecond);
  }
  EXPECT_THAT(Check(trace, kWideLimits[2]),
              AllOf(StartsWith("UNSHOWN"), HasSubstr("ran no callback")));
}

TEST(PartLimits, HoldIfOnlyTheEmptyRunsOfABriefReaderWereMeasured) {
  TestTrace trace = TestReader(5 * kUs, {});
  trace.Callback("t", {"/a", 1, 1}, kUs, 4 * kUs);
  for (const char* limit : kWideLimits) {
    EXPECT_EQ(Check(trace, limit), "PASS: 0 broken, 1 held\n");
  }
}

TEST(PartLimits, NeverPassOnATaskThatWasNotMeasured) {
  TestTrace beside_a_measured_one = Sound();
  beside_a_measured_one.Run("plain", kMs, 2 * kMs);
  for (const char* limit : kWideLimits) {
    for (const char* allowance : {"", " max_unseen_percent: 100"}) {
      const std::string rule = absl::StrCat(limit, allowance);
      EXPECT_THAT(Check(Sound().SetFormat(TraceFormat::kText), rule),
                  AllOf(StartsWith("UNSHOWN"), HasSubstr("CYBER_PERF=full")));
      EXPECT_THAT(Check(beside_a_measured_one, rule),
                  AllOf(StartsWith("UNSHOWN  task plain"), HasSubstr("FAIL")));
    }
  }
}

TEST(PartLimits, ARuleMayAllowSomeUnmeasuredRuns) {
  const TestTrace trace = Sound().Run("t", kSecond, kSecond + kMs);
  for (const std::string limit : kWideLimits) {
    EXPECT_THAT(Check(trace, limit), StartsWith("UNSHOWN"));
    EXPECT_THAT(Check(trace, limit + " max_unseen_percent: 1"),
                StartsWith("PASS"));
  }
}

TEST(PartLimits, UndividedTimeLeavesOnlyThoseOnCpuTime) {
  const TestTrace trace = TestRuns(2 * kMs, Undivided(kMs));
  EXPECT_THAT(Check(trace, kWideLimits[0]), StartsWith("PASS"));
  EXPECT_THAT(Check(trace, kWideLimits[3]), StartsWith("PASS"));
  for (const char* limit : {kWideLimits[1], kWideLimits[2]}) {
    EXPECT_THAT(Check(trace, limit),
                AllOf(StartsWith("UNSHOWN"), HasSubstr("schedstat")));
  }
}

TEST(PartLimits, CannotBeShownIfAnUnfinishedRunCouldBreakThem) {
  TestTrace trace = Sound();
  trace.Step(SchedPerf::SWAP_IN, "t", kSecond).Send("/a", 1, kSecond + 8 * kMs);
  trace.Close(kSecond + 8 * kMs);
  for (const char* limit :
       {"cpu_time { max: '7ms' }", "cpu_time { mean: '1.05ms' }",
        "preempted_time { p999: '7ms' }", "blocked_time { max: '7ms' }",
        "max_cpu_load_percent: 10.5"}) {
    EXPECT_THAT(Check(trace, limit),
                AllOf(StartsWith("UNSHOWN"), HasSubstr("has no end")));
  }
  for (const char* limit : {"cpu_time { max: '8ms' p99: '1ms' p50: '1ms' }",
                            "max_cpu_load_percent: 11"}) {
    EXPECT_THAT(Check(trace, limit), StartsWith("PASS"));
  }
}

// Returns the real changes of medians, and any other of the kind kDifferent.
std::vector<std::string> Changes(const TestTrace& before,
                                 const TestTrace& after) {
  AnalysisOptions options;
  options.detailed = true;
  std::vector<std::string> changes;
  for (const Change& change :
       Diff(ReportOn(before, options), ReportOn(after, options), 0.1)) {
    if (change.kind == Change::Kind::kDifferent ||
        (change.kind < Change::Kind::kNoise &&
         absl::EndsWith(change.figure, "p50"))) {
      changes.push_back(absl::StrCat(change.figure, ": ", change.remark));
    }
  }
  return changes;
}

TEST(PartChanges, SayWhyATaskGotSlower) {
  EXPECT_THAT(Changes(Sound(), TestRuns(9 * kMs, TestUsage(4 * kMs, 2 * kMs))),
              ElementsAre("run time p50: computes more: slower code",
                          "CPU time p50: computes more: slower code"));
  EXPECT_THAT(
      Changes(Sound(), TestRuns(9 * kMs, TestUsage(kMs, 5 * kMs))),
      ElementsAre("run time p50: preempted more: a busier machine",
                  "preempted time p50: preempted more: a busier machine"));
  EXPECT_THAT(Changes(Sound(), TestRuns(9 * kMs, TestUsage(kMs, 2 * kMs))),
              ElementsAre("run time p50: blocked more: longer waits",
                          "blocked time p50: blocked more: longer waits"));
  EXPECT_EQ(
      Changes(TestRuns(9 * kMs, TestUsage(2200 * kUs, 3800 * kUs)), Sound())[0],
      "run time p50: preempted less: a quieter machine");
}

TEST(PartChanges, AMedianThatLeavesTheEmptyRunsBlamesNoCode) {
  const TestTrace before = TestReader(6 * kMs, TestUsage(6 * kMs));
  EXPECT_THAT(Changes(before, TestReader(20 * kMs, TestUsage(6 * kMs), 90)),
              AllOf(Contains("run time p50: blocked more: longer waits"),
                    Each(Not(HasSubstr("code")))));
  EXPECT_THAT(
      Changes(before, TestReader(6200 * kUs, TestUsage(6200 * kUs), 20)),
      ElementsAre("run time p50: "));
}

TEST(PartChanges, AreNotNamedBelowAHundredMicroseconds) {
  const TestTrace before = TestRuns(5 * kUs, TestUsage(5 * kUs));
  EXPECT_THAT(Changes(before, TestRuns(104 * kUs, TestUsage(104 * kUs))),
              ElementsAre("run time p50: "));
  EXPECT_THAT(Changes(before, TestRuns(105 * kUs, TestUsage(105 * kUs))),
              Contains("CPU time p50: computes more: slower code"));
}

TEST(PartChanges, ShowSlowerCodeInAWorker) {
  EXPECT_THAT(
      Changes(TestWorker(kMs, TestUsage(kMs)),
              TestWorker(5 * kMs, TestUsage(5 * kMs))),
      ElementsAre("handed-over time p50: computes more: slower code",
                  "handed-over CPU time p50: computes more: slower code"));
}

TEST(PartChanges, SlowerCodeShowsThoughAQuieterMachineHidesIt) {
  EXPECT_THAT(Changes(Sound(), TestRuns(6 * kMs, TestUsage(3 * kMs))),
              ElementsAre(StartsWith("CPU time p50: computes more"),
                          StartsWith("preempted time p50: preempted less")));
}

TEST(PartChanges, WhatIsSmallBesideTheRunIsNone) {
  EXPECT_THAT(Changes(TestRuns(6 * kMs, TestUsage(6 * kMs)),
                      TestRuns(6 * kMs, TestUsage(5900 * kUs, 100 * kUs))),
              IsEmpty());
}

TEST(PartChanges, AnUnmeasuredOrUndividedSideIsNoChange) {
  const TestTrace text = Sound().SetFormat(TraceFormat::kText);
  EXPECT_THAT(Changes(text, Sound()), IsEmpty());
  EXPECT_THAT(Changes(Sound(), text), IsEmpty());
  EXPECT_THAT(Changes(Sound(), TestRuns(6 * kMs, Undivided(kMs))), IsEmpty());
  EXPECT_THAT(Changes(text, TestRuns(9 * kMs, TestUsage(9 * kMs))),
              ElementsAre("run time p50: "));
  EXPECT_EQ(Changes(Sound(), TestRuns(9 * kMs, Undivided(kMs)))[0],
            "run time p50: preempted or blocked more");
}

}  // namespace
}  // namespace apollo::cyber::perf
