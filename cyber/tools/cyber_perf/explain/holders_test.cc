#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/testing/test_stack.h"

namespace apollo::cyber::perf {

namespace {

using testing::EndsWith;

constexpr int64_t kDispatchNs = 1401 * kMs;  // This is that of seq 7.

// Fusion loses CPU 0 for 100 ms.
class CpuHolders : public testing::Test {
 protected:
  CpuHolders() {
    system_.AddOtherFrames();
    system_.AddFrame(7, {100 * kUs, 106 * kMs, TestUsage(6 * kMs, 100 * kMs)});
  }

  void AddRun(const OptionalUsage& usage, const char* task = "loader",
              int processor = -1) {
    system_.other.Run(task, kDispatchNs + 2 * kMs, kDispatchNs + 102 * kMs,
                      TaskState::DATA_WAIT, processor, usage);
  }
  std::string Text() const { return system_.ExplainedChain().text(); }

  TestStack system_;
};

TEST_F(CpuHolders, AreNamedAcrossProcesses) {
  AddRun(TestUsage(100 * kMs, 0, 200));
  EXPECT_EQ(Text(),
            "Task fusion was preempted for 100 ms (usually not at all). CPU 0 "
            "was held by loader in process other 1 for 100 ms.");
}

TEST_F(CpuHolders, AreTheTimerRatherThanThePoolTaskAroundIt) {
  AddRun(TestUsage(100 * kMs, 0, 200), "/internal/task3");
  system_.other.TimerRun("gc", kDispatchNs, kDispatchNs + 3 * kMs,
                         kDispatchNs + 101 * kMs, kFirstThreadProcessor + 200,
                         TestUsage(98 * kMs, 0, 200));
  EXPECT_THAT(Text(), EndsWith("held by gc in process other 1 for 98.0 ms."));
}

TEST_F(CpuHolders, AreNotTasksOnAnotherCpu) {
  AddRun(TestUsage(100 * kMs, 0, 200, 1));
  EXPECT_THAT(Text(),
              EndsWith("No traced task held CPU 0, so it was an untraced "
                       "thread, another program or a hypervisor."));
}

TEST_F(CpuHolders, AreNotTasksOnAnotherMachine) {
  AddRun(TestUsage(100 * kMs, 0, 200));
  system_.other_meta = "host: 'trailer'";
  EXPECT_EQ(system_.ExplainedChain().cause().certainty(), Cause::UNTRACED);
}

TEST_F(CpuHolders, AreNotTasksThatWereWaitingThemselves) {
  AddRun(TestUsage(2 * kMs, 98 * kMs, 200));
  EXPECT_EQ(system_.ExplainedChain().cause().certainty(), Cause::UNTRACED);
}

TEST_F(CpuHolders, AreNamedForTheirSmallPartToo) {
  AddRun(TestUsage(30 * kMs, 70 * kMs, 200));
  EXPECT_THAT(Text(),
              EndsWith("No traced task held CPU 0 for most of that, apart from "
                       "loader in process other 1 for 30.0 ms."));
}

TEST_F(CpuHolders, AreProbableIfTheyChangedCpus) {
  event::ThreadUsage usage = TestUsage(100 * kMs, 0, 200);
  usage.last_cpu = 1;
  AddRun(usage);
  EXPECT_EQ(system_.ExplainedChain().cause().certainty(), Cause::PROBABLE);
}

TEST_F(CpuHolders, AreOnlyPossibleIfTheyMayHaveBeenAsleep) {
  system_.other.Run("sleeper", kDispatchNs - kSecond, kDispatchNs + kSecond,
                    TaskState::DATA_WAIT, -1, TestUsage(1200 * kMs, 0, 200));
  EXPECT_EQ(system_.ExplainedChain().cause().certainty(), Cause::POSSIBLE);
}

TEST_F(CpuHolders, AreProbableIfTheyWereReadyThroughout) {
  system_.other.Run("hog", kDispatchNs - kSecond, kDispatchNs + kSecond,
                    TaskState::DATA_WAIT, -1,
                    TestUsage(1200 * kMs, 800 * kMs, 200));
  EXPECT_EQ(system_.ExplainedChain().cause().certainty(), Cause::PROBABLE);
}

TEST_F(CpuHolders, MayBeRunsThatWereNotMeasured) {
  AddRun(std::nullopt);
  EXPECT_THAT(Text(),
              EndsWith("No traced task is known to have held CPU 0, but it may "
                       "have been loader in process other 1 for 100 ms."));
}

TEST_F(CpuHolders, MayBeARunThatNeverEnds) {
  system_.other.Step(SchedPerf::SWAP_IN, "spinner", kDispatchNs);
  const Cause cause = system_.ExplainedChain().cause();
  EXPECT_EQ(cause.certainty(), Cause::POSSIBLE);
  ASSERT_EQ(cause.holders_size(), 1);
  EXPECT_EQ(cause.holders(0).task(), "spinner");
}

TEST_F(CpuHolders, AreUnknownWhereAProcessDroppedEvents) {
  system_.other_meta = "host: 'car' dropped: 10";
  EXPECT_EQ(system_.Explained({"fusion", {}, {}}).cause().certainty(),
            Cause::UNKNOWN);
}

TEST(ProcessorHolders, AreThoseOnThatPinnedProcessor) {
  for (const TraceFormat format : {TraceFormat::kText, TraceFormat::kCompact}) {
    TestStack system;
    system.format = format;
    system.AddOtherFrames();
    system.AddFrame(7, {40 * kMs});
    const auto add_run = [&](const char* task, int processor) {
      system.stack.Run(task, kDispatchNs - kMs, kDispatchNs + 39 * kMs,
                       TaskState::DATA_WAIT, processor,
                       TestUsage(40 * kMs, 0, 100 + processor));
    };
    add_run("lane", 0);
    add_run("light", 1);
    EXPECT_THAT(system.ExplainedChain().text(),
                EndsWith("waited for a processor for 40.0 ms (usually 100 us). "
                         "Processor 0 was held by lane for 39.0 ms."));
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
