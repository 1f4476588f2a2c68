#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/testing/test_stack.h"

namespace apollo::cyber::perf {

namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr int64_t kDispatchNs = 1401 * kMs;  // This is that of seq 7.
constexpr int64_t kBeginNs = kDispatchNs + 100 * kUs;

TestStack WithFrame(const TestFrame& frame) {
  TestStack system;
  system.AddOtherFrames();
  system.AddFrame(7, frame);
  return system;
}

TEST(Layout, PutsEachStepBesideItsUsualTime) {
  const Explanation explanation =
      WithFrame({100 * kUs, 140 * kMs, TestUsage(6 * kMs, 133 * kMs)})
          .ExplainedChain();
  EXPECT_EQ(explanation.seq(), 7);
  EXPECT_EQ(explanation.total_ns(), 142'100 * kUs);
  EXPECT_EQ(explanation.usual_ns(), TestStack::kUsualNs);
  EXPECT_EQ(Steps(explanation),
            "/lidar TRANSPORT 1000\n"
            "fusion PROCESSOR 100\n"
            "fusion COMPUTING 6000\n"
            "fusion PREEMPTED 133000\n"
            "fusion BLOCKED 1000\n"
            "/objects TRANSPORT 1000\n");
  EXPECT_EQ(explanation.steps(2).usual_ns(), 6 * kMs);
  EXPECT_EQ(explanation.steps(3).usual_ns(), 0);
  EXPECT_EQ(explanation.cause().step(), 3);
}

TEST(Layout, CountsAWakeUpWithoutACpuAsPreempted) {
  TestFrame frame = {30 * kMs};
  frame.usage->ready_ns = 29 * kMs;
  const Explanation explanation = WithFrame(frame).ExplainedChain();
  EXPECT_THAT(Steps(explanation), HasSubstr("fusion PROCESSOR 1000\n"
                                            "fusion COMPUTING 6000\n"
                                            "fusion PREEMPTED 29000\n"));
  EXPECT_EQ(explanation.cause().kind(), Step::PREEMPTED);
}

TEST(Layout, SaysWhatABlockWasOnAndInWhichSpan) {
  TestFrame frame = {100 * kUs, 56 * kMs};
  frame.usage->blocked_on = static_cast<int>(event::BlockedOn::SLEEP);
  TestStack system = WithFrame(frame);
  system.stack.Run("fusion/retry", kBeginNs + kMs, kBeginNs + 52 * kMs,
                   TaskState::FINISHED, kFirstThreadProcessor + 100,
                   TestUsage(kMs));
  EXPECT_EQ(system.ExplainedChain().text(),
            "Task fusion was blocked for 50.0 ms (usually not at all), mostly "
            "in fusion/retry. It was seen in a sleep.");
}

TEST(Layout, DoesNotGuessWhatTheKernelDidNotTell) {
  TestFrame frame = {100 * kUs, 56 * kMs};
  frame.usage->is_undivided = true;
  EXPECT_THAT(WithFrame(frame).ExplainedChain().text(),
              StartsWith("Task fusion was preempted or blocked for 50.0 ms"));
}

TEST(Layout, FollowsABacklogIntoTheCallThatMadeIt) {
  TestStack system;
  system.AddOtherFrames(2);
  system.AddFrame(7, {100 * kUs, 260 * kMs, TestUsage(260 * kMs)});
  system.AddFrame(8, {60'200 * kUs});
  const Explanation explanation = system.ExplainedChain({"", 8, {}});
  EXPECT_THAT(Steps(explanation), HasSubstr("fusion QUEUE 60100\n"));
  EXPECT_EQ(explanation.text(),
            "Task fusion had a backlog: the message waited in its queue for "
            "60.1 ms (usually not at all), behind 1 earlier call. In the call "
            "before, fusion computed for 260 ms.");
  EXPECT_EQ(system.Explained({"/lidar", 8, {}}).cause().stage(), "fusion");
}

TestStack WithServiceCall(const std::string& caller, uint32_t thread) {
  TestStack system = WithFrame({100 * kUs, 58 * kMs});
  const TestMessage request = {"/map__SRV__REQUEST", 9, 1};
  const TestMessage response = {"/map__SRV__RESPONSE", 9, 1};
  system.stack
      .Send(request, kBeginNs + kMs,
            {{}, caller, kMs, false, TestUsage(kMs, 0, thread)})
      .Receive(response, kBeginNs + 53 * kMs);
  system.other.Receive(request, kBeginNs + 2 * kMs)
      .Callback("map", request, kBeginNs + 2 * kMs, kBeginNs + 52 * kMs,
                TestUsage(50 * kMs, 0, 300, 1))
      .Send(response, kBeginNs + 52 * kMs);
  return system;
}

TEST(Layout, FollowsAServiceCallIntoTheServer) {
  EXPECT_EQ(WithServiceCall("fusion", 100).ExplainedChain().text(),
            "Task fusion waited for service /map for 52.0 ms (usually not at "
            "all). In the server, map computed for 50.0 ms.");
}

TEST(Layout, DoesNotTakeAnotherTasksCallForItsOwn) {
  EXPECT_EQ(WithServiceCall("tracker", 101).ExplainedChain().cause().kind(),
            Step::BLOCKED);
}

TEST(Layout, GivesAWorkerStepsOfItsOwn) {
  TestStack system;
  for (uint64_t seq = 1; seq <= TestStack::kFrames; ++seq) {
    const TestMessage scan = system.Deliver(seq);
    const int64_t begin_ns = TestStack::DispatchTime(seq);
    const uint64_t job_ns = (seq == 7 ? 80 : 5) * kMs;
    system.stack.Callback("fusion", scan, begin_ns, begin_ns + kMs,
                          TestUsage(kMs));
    system.SendObjects(seq, begin_ns + 3 * kMs + job_ns,
                       {{scan},
                        "fusion",
                        static_cast<int64_t>(3 * kMs + job_ns),
                        false,
                        TestUsage(job_ns, 0, 101),
                        event::Handover{job_ns, 2 * kMs, TestUsage(kMs)}});
  }
  const Explanation explanation = system.ExplainedChain();
  EXPECT_THAT(Steps(explanation), HasSubstr("fusion COMPUTING 1000\n"
                                            "fusion WORKER 2000\n"
                                            "fusion worker COMPUTING 80000\n"));
  EXPECT_EQ(
      explanation.text(),
      "A worker thread of fusion computed for 80.0 ms (usually 5.00 ms).");
}

TEST(Layout, TellsASuspendedCoroutineFromABlockedThread) {
  TestStack system;
  system.AddOtherFrames();
  const TestMessage scan = system.Deliver(7);
  const int64_t end_ns = kBeginNs + 46 * kMs;
  system.stack
      .Run("fusion", kBeginNs, kBeginNs + 3 * kMs, TaskState::SLEEP, 0,
           TestUsage(3 * kMs))
      .Run("fusion", end_ns - 3 * kMs, end_ns + kUs, TaskState::READY, 0,
           TestUsage(3 * kMs))
      .Callback("fusion", scan, kBeginNs, end_ns, TestUsage(6 * kMs));
  system.SendObjects(7, end_ns,
                     {{scan}, "fusion", 46 * kMs, false, TestUsage(6 * kMs)});
  EXPECT_THAT(Steps(system.ExplainedChain()),
              HasSubstr("fusion COMPUTING 6000\nfusion SUSPENDED 40000\n/"));
}

TEST(Layout, TellsAStoppedProcessFromABlockedThread) {
  TestStack system = WithFrame({100 * kUs, 156 * kMs});
  system.stack.Stop(kBeginNs + 153 * kMs, 120 * kMs, 160 * kMs);
  const Explanation explanation = system.ExplainedChain();
  EXPECT_THAT(Steps(explanation), HasSubstr("fusion STOPPED 150000\n"));
  EXPECT_THAT(explanation.text(), StartsWith("Process stack 1 was stopped"));
}

// The timer `control` is due every 50 ms, and sends /objects from the newest
// frame. The call at `slow_due_ns` lasts 170 ms, and the ticks within it are
// skipped.
TestStack WithTimer(int64_t slow_due_ns) {
  TestStack system;
  TestMessage scan = {};
  uint64_t sent = 0;
  for (int64_t due_ns = 210 * kMs; due_ns < 4100 * kMs; due_ns += 50 * kMs) {
    if (TestStack::DispatchTime(scan.seq + 1) < due_ns) {
      scan = system.Deliver(scan.seq + 1);
    }
    const int64_t run_ns = (due_ns == slow_due_ns ? 170 : 1) * kMs;
    system.stack.TimerRun("control", due_ns, due_ns, due_ns + run_ns,
                          kFirstThreadProcessor + 100, TestUsage(run_ns),
                          50 * kMs);
    system.SendObjects(++sent, due_ns + run_ns,
                       {{scan}, "control", run_ns, false, TestUsage(run_ns)});
    due_ns += run_ns / (50 * kMs) * (50 * kMs);
  }
  return system;
}

TEST(Layout, ShowsTheWaitForATickWithoutBlamingIt) {
  const Explanation explanation = WithTimer(0).ExplainedChain();
  EXPECT_THAT(Steps(explanation), HasSubstr("control NEXT_TICK 9000\n"
                                            "control COMPUTING 1000\n"));
  EXPECT_FALSE(explanation.has_cause());
}

TEST(Layout, BlamesATimerThatOverran) {
  const TestStack system = WithTimer(1360 * kMs);
  const Explanation message = system.ExplainedChain();
  EXPECT_EQ(message.seq(), 7);
  EXPECT_THAT(Steps(message), HasSubstr("control NEXT_TICK 30000\n"
                                        "control OVERRUN 129000\n"));
  EXPECT_THAT(message.text(),
              StartsWith("Timer control overran its period of 50.0 ms"));
  EXPECT_EQ(system.Explained({"control", {}, {}}).text(),
            "Timer control overran its period of 50.0 ms: in a call of 170 ms, "
            "it computed for 170 ms (usually 1.00 ms).");
}

TEST(Layout, ExplainsWhatTheTextFormatCanShow) {
  TestStack system =
      WithFrame({100 * kUs, 140 * kMs, TestUsage(6 * kMs, 134 * kMs)});
  system.format = TraceFormat::kText;
  const Explanation explanation = system.ExplainedChain();
  EXPECT_THAT(Steps(explanation), HasSubstr("fusion PROCESSOR 100\n"
                                            "fusion RUNNING 140000\n"));
  EXPECT_THAT(explanation.text(), HasSubstr("does not show whether it comp"));
}

TEST(Layout, AddsUpHoweverTheEventsLie) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto some_time = [&] {
      return static_cast<int64_t>(random() % 300'000) * kUs >> random() % 8;
    };
    TestStack system;
    system.format = seed % 3 == 0 ? TraceFormat::kText : TraceFormat::kCompact;
    for (uint64_t seq = 1; seq <= TestStack::kFrames; ++seq) {
      TestFrame frame = {some_time() + 2 * kUs, some_time() + kUs,
                         TestUsage(some_time(), some_time())};
      frame.usage->ready_ns = some_time();
      system.AddFrame(seq, frame);
      const int64_t at_ns = TestStack::SendTime(seq) + some_time();
      system.stack.Run("other", at_ns, at_ns + some_time(), TaskState::SLEEP, 0)
          .Stop(at_ns, 60 * kMs, 100 * kMs);
    }
    const Report report = system.Reported();
    ASSERT_FALSE(report.explanations().empty());
    for (const Explanation& explanation : report.explanations()) {
      Steps(explanation);
      for (const Step& step : explanation.steps()) {
        EXPECT_GT(step.length_ns(), 0) << explanation.DebugString();
      }
    }
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
