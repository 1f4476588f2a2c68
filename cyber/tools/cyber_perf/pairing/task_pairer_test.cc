#include "cyber/tools/cyber_perf/pairing/task_pairer.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Tasks, WaitRunsFromTheFirstPendingWakeUp) {
  TestTrace trace;
  trace.Step(SchedPerf::NOTIFY_IN, "t", 100)
      .Step(SchedPerf::NOTIFY_IN, "t", 150)
      .Run("t", 400, 450);
  const Task task = ReportOn(trace.Run("t", 500, 510)).tasks(0);
  EXPECT_EQ(task.runs(), 2);
  EXPECT_EQ(task.wait().count(), 1);
  EXPECT_EQ(task.wait().max_ns(), 300);
  EXPECT_EQ(task.worst_wait().at_ns(), kTestEpochNs + 100);
}

TEST(Tasks, AnActivationSpansSwapsUpToTheNextWaitForData) {
  TestTrace trace;
  trace.Step(SchedPerf::NOTIFY_IN, "t", 100)
      .Run("t", 110, 130, TaskState::READY)
      .Run("t", 150, 180, TaskState::READY)
      .Run("t", 200, 201);
  const Task task = ReportOn(trace).tasks(0);
  EXPECT_EQ(task.runs(), 3);
  EXPECT_EQ(task.callbacks(), 2);
  EXPECT_EQ(task.activations(), 1);
  EXPECT_EQ(task.activation_time().max_ns(), 101);
  EXPECT_EQ(task.activation_run_time().max_ns(), 51);
}

TEST(Tasks, UnmatchedSwapsMakeNoRun) {
  TestTrace trace;
  trace.Step(SchedPerf::SWAP_OUT, "t", 10)
      .Step(SchedPerf::SWAP_IN, "t", 20)
      .Run("t", 900, 905);
  const Report report = ReportOn(trace.Step(SchedPerf::SWAP_IN, "t", 1000));
  EXPECT_EQ(report.tasks(0).runs(), 1);
  EXPECT_EQ(report.tasks(0).run_time().max_ns(), 5);
  EXPECT_THAT(Warnings(report), HasSubstr("t: 2 unmatched swaps"));
}

TEST(Tasks, OfOneNameInTwoProcessesDoNotPairAcrossThem) {
  const Task task =
      ReportOnAll({TestTrace().Run("t", 0, 100), TestTrace().Run("t", 50, 60)})
          .tasks(0);
  EXPECT_EQ(task.total_run_ns(), 110);
  EXPECT_EQ(task.paths_size(), 2);
}

TEST(Tasks, APinnedProcessorAddsUpItsTasks) {
  TestTrace trace;
  trace.Run("a", 0, 500, TaskState::DATA_WAIT, 3)
      .Run("b", 600, 1000, TaskState::DATA_WAIT, 3)
      .Run("unpinned", 0, 1000);
  const Report report = ReportOn(trace);
  ASSERT_EQ(report.processors_size(), 1);
  EXPECT_DOUBLE_EQ(report.processors(0).utilization(), 0.9);
  EXPECT_THAT(report.processors(0).tasks(), ElementsAre("a", "b"));
  EXPECT_DOUBLE_EQ(Named(report.tasks(), "a").load(), 0.5);
  EXPECT_THAT(Findings(report), HasSubstr("is busy 90% of the time"));
}

TEST(Tasks, SpansNestAndPairByThread) {
  constexpr int kThread = kFirstThreadProcessor;
  TestTrace trace;
  trace.Run("span", 0, 100, TaskState::FINISHED, kThread)
      .Run("span", 10, 20, TaskState::FINISHED, kThread)
      .Run("span", 15, 55, TaskState::FINISHED, kThread + 1);
  const Report report = ReportOn(trace);
  const Task& task = report.tasks(0);
  EXPECT_TRUE(task.on_thread());
  EXPECT_EQ(task.run_time().min_ns(), 10);
  EXPECT_EQ(task.run_time().p50_ns(), 40);
  EXPECT_EQ(task.run_time().max_ns(), 100);
  EXPECT_EQ(report.processors_size(), 0);
  EXPECT_EQ(Warnings(report), "");
}

TEST(Tasks, ATimersWaitIsItsLatenessEvenWhenItOverruns) {
  TestTrace trace;
  trace.TimerRun("timer", 0, kMs, 900 * kMs)
      .TimerRun("timer", 100 * kMs, 901 * kMs, 902 * kMs)
      .TimerRun("timer", 200 * kMs, 903 * kMs, 904 * kMs);
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.tasks(0).wait().count(), 3);
  EXPECT_EQ(report.tasks(0).wait().max_ns(), 801 * kMs);
  EXPECT_EQ(Warnings(report), "");
}

}  // namespace

}  // namespace apollo::cyber::perf
