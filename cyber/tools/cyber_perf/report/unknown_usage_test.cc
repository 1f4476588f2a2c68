// The parts of a run in the report, and what it says where they are unknown.

#include "cyber/tools/cyber_perf/report/unknown_usage.h"

#include <string>

#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"
#include "cyber/tools/cyber_perf/testing/test_runs.h"

namespace apollo::cyber::perf {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string Notes(const Report& report) {
  return absl::StrJoin(report.notes(), "\n");
}

TEST(Parts, ATaskAndItsReaderHaveThem) {
  event::ThreadUsage usage = TestUsage(kMs, 3 * kMs);
  usage.major_faults = 2;
  TestTrace trace = TestRuns(6 * kMs, usage);
  const Report report =
      ReportOn(trace.Callback("t", {"/a", 1, 1}, 0, 6 * kMs, usage));
  const auto expect_parts = [](const auto& subject, int64_t count) {
    EXPECT_EQ(subject.cpu_time().count(), count);
    EXPECT_EQ(subject.cpu_time().max_ns(), kMs);
    EXPECT_EQ(subject.preempted_time().max_ns(), 3 * kMs);
    EXPECT_EQ(subject.blocked_time().max_ns(), 2 * kMs);
    EXPECT_EQ(subject.off_cpu_time().max_ns(), 5 * kMs);
    EXPECT_EQ(subject.major_faults(), 2 * count);
    EXPECT_FALSE(subject.has_cpu_unseen() || subject.has_off_cpu_unseen());
  };
  expect_parts(report.tasks(0), 100);
  expect_parts(report.channels(0).consumers(0), 1);
  EXPECT_NEAR(report.tasks(0).load(), 0.6, 0.01);
  EXPECT_NEAR(report.tasks(0).cpu_load(), 0.1, 0.002);
  EXPECT_EQ(Notes(report), "");
}

TEST(Parts, LeaveOutTheEmptyRunsOfAReader) {
  const Task task = ReportOn(TestReader(6 * kMs, TestUsage(4 * kMs))).tasks(0);
  EXPECT_EQ(task.runs(), 200);
  EXPECT_EQ(task.run_time().count(), 200);
  EXPECT_EQ(task.cpu_time().count(), 100);
  EXPECT_EQ(task.cpu_time().mean_ns(), 4 * kMs);
  EXPECT_EQ(task.blocked_time().min_ns(), 2 * kMs);
  EXPECT_NEAR(task.cpu_load() / task.load(), 4002.0 / 6002, 1e-9);
}

TEST(Parts, KeepBriefRunsOnlyWhereTheyMayHaveWorked) {
  const auto samples = [](absl::string_view name, TaskState first_state,
                          int processor) {
    TestTrace trace;
    trace.SetFormat(TraceFormat::kCompact);
    trace.Run(name, 0, kMs, first_state, processor, TestUsage(kMs));
    trace.Run(name, 2 * kMs, 2 * kMs + kUs, TaskState::DATA_WAIT, processor);
    return ReportOn(trace).tasks(0).cpu_time().count();
  };
  EXPECT_EQ(samples("reader", TaskState::READY, 0), 1);
  EXPECT_EQ(samples("/internal/task0", TaskState::DATA_WAIT, 0), 2);
  EXPECT_EQ(samples("of_own_scheduler", TaskState::DATA_WAIT, 0), 2);
  EXPECT_EQ(samples("span", TaskState::READY, kFirstThreadProcessor), 2);
}

TEST(Parts, AJobCountsOnceHoweverOftenItSends) {
  TestTrace trace = TestReader(kMs, TestUsage(kMs));
  for (uint64_t i = 0; i < 100; ++i) {
    for (const int64_t ms : {1, 2, 5}) {
      trace.Send({"/out", 1, 5 * i + ms}, i * 50 * kMs + (2 + ms) * kMs,
                 HandedOver(ms * kMs, TestUsage(ms * kMs, 0, /*thread=*/7)));
    }
  }
  const Task task = ReportOn(trace).tasks(0);
  EXPECT_EQ(task.handed_over_time().count(), 100);
  EXPECT_EQ(task.handed_over_parts().cpu_time().mean_ns(), 6 * kMs);
  EXPECT_NEAR(task.handed_over_cpu_load(), 0.1, 0.002);
}

TEST(Parts, AJobInARunOfItsOwnTaskAddsNoLoad) {
  TestTrace trace = TestReader(6 * kMs, TestUsage(6 * kMs));
  trace.Send({"/out", 1, 1}, 5 * kMs, HandedOver(kMs, TestUsage(kMs)));
  const Task task = ReportOn(trace).tasks(0);
  EXPECT_EQ(task.handed_over_time().count(), 1);
  EXPECT_EQ(task.handed_over_cpu_load(), 0);
}

TEST(Parts, ARangeCutsTheCpuTimeOfARunEvenly) {
  AnalysisOptions options;
  options.from = {2 * kMs};
  options.to = {12 * kMs};
  const Task task =
      ReportOn(TestRuns(8 * kMs, TestUsage(4 * kMs)), options).tasks(0);
  EXPECT_DOUBLE_EQ(task.load(), 0.8);
  EXPECT_DOUBLE_EQ(task.cpu_load(), 0.4);
}

TEST(Parts, ATimerCountsTheRunsBeyondItsPeriod) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact);
  for (const int64_t ms : {9, 10, 11}) {
    const int64_t at_ns = ms * kSecond;
    trace.TimerRun("t", at_ns, at_ns, at_ns + ms * kMs, kFirstThreadProcessor,
                   TestUsage(kMs), /*period_ns=*/10 * kMs);
  }
  const Task task = ReportOn(trace).tasks(0);
  EXPECT_EQ(task.period_ns(), 10 * kMs);
  EXPECT_EQ(task.overruns(), 1);
}

TEST(Parts, AProcessHasItsStops) {
  TestTrace trace = TestRuns(kMs, TestUsage(kMs));
  trace.Stop(3 * kSecond, kSecond, kSecond)
      .Stop(4 * kSecond, 50 * kMs, kSecond);
  const Process process = ReportOn(trace).processes(0);
  EXPECT_EQ(process.stops(), 2);
  EXPECT_EQ(process.longest_stop().length_ns(), kSecond);
  EXPECT_EQ(process.longest_stop().at_ns(), kTestEpochNs + 2 * kSecond);
}

TEST(Parts, AStopMakesNoTask) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact).Stop(kSecond, kMs, kMs);
  EXPECT_EQ(ReportOn(trace.Run("t", 2 * kSecond, 3 * kSecond)).tasks_size(), 1);
}

TEST(UnknownParts, AreNoZerosAndNoFault) {
  for (const TraceFormat format : {TraceFormat::kText, TraceFormat::kCompact}) {
    // Brief runs count as on a CPU only beside measured ones.
    const Report report = ReportOn(TestRuns(kUs, {}).SetFormat(format));
    const Task& task = report.tasks(0);
    EXPECT_EQ(task.cpu_time().count(), 0);
    EXPECT_EQ(task.if_measured_case(), Task::IF_MEASURED_NOT_SET);
    EXPECT_EQ(task.if_counted_case(), Task::IF_COUNTED_NOT_SET);
    EXPECT_EQ(task.cpu_unseen().share(), 1);
    EXPECT_EQ(task.off_cpu_unseen().share(), 1);
    EXPECT_THAT(task.cpu_unseen().reason(),
                HasSubstr("100 runs went unmeasured"));
    EXPECT_THAT(Notes(report),
                HasSubstr("does not show whether a run computed"));
    EXPECT_EQ(Warnings(report), "");
    EXPECT_TRUE(report.completeness().complete());
  }
}

TEST(UnknownParts, BriefRunsDoNotSpoilATaskButLongerOnesCount) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact).Run("t", 0, 49 * kUs);
  trace.Run("t", kMs, 2 * kMs, TaskState::READY, -1, TestUsage(0));
  trace.Run("t", 3 * kMs, 3 * kMs + 49 * kUs, TaskState::READY);
  EXPECT_FALSE(ReportOn(trace).tasks(0).has_cpu_unseen());

  const Report report = ReportOn(trace.Run("t", 4 * kMs, 4 * kMs + 50 * kUs));
  EXPECT_DOUBLE_EQ(report.tasks(0).cpu_unseen().share(), 1.0 / 3);
  EXPECT_THAT(Notes(report),
              HasSubstr("CPU time is not fully known for t. 1 run"));
}

TEST(UnknownParts, OneProgramMayLackThem) {
  const Report report =
      ReportOnAll({TestRuns(kUs, TestUsage(kUs)),
                   TestRuns(kUs, {}).SetFormat(TraceFormat::kText)});
  const Task& task = report.tasks(0);
  EXPECT_DOUBLE_EQ(task.cpu_unseen().share(), 0.5);
  EXPECT_FALSE(task.programs(0).has_cpu_unseen());
  EXPECT_EQ(task.programs(1).cpu_unseen().share(), 1);
  EXPECT_THAT(
      Notes(report),
      HasSubstr("100 runs went unmeasured, as in process cyber_perf_1"));
}

TEST(UnknownParts, RunsThatNeverWaitedDoNotStandForUndividedOnes) {
  TestTrace trace = TestRuns(kMs, Undivided(kMs));
  trace.Run("t", 2 * kSecond, 3 * kSecond, TaskState::READY, -1,
            Undivided(kMs));
  const Report report = ReportOn(trace);
  const Task& task = report.tasks(0);
  EXPECT_EQ(task.cpu_time().count(), 101);
  EXPECT_EQ(task.off_cpu_time().max_ns(), 999 * kMs);
  EXPECT_EQ(task.preempted_time().count() + task.blocked_time().count(), 0);
  EXPECT_FALSE(task.has_cpu_unseen());
  EXPECT_EQ(task.off_cpu_unseen().share(), 1);
  EXPECT_THAT(Notes(report),
              AllOf(HasSubstr("blocked time in 1 run"), HasSubstr("schedstat"),
                    HasSubstr("descriptors")));
}

}  // namespace
}  // namespace apollo::cyber::perf
