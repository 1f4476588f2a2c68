#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/testing/test_stack.h"

namespace apollo::cyber::perf {

namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Frames 7 to 17 are preempted, each for longer, and frame 18 is blocked.
TestStack Preempted() {
  TestStack system;
  for (uint64_t seq = 1; seq <= 30; ++seq) {
    const int64_t lost_ns =
        seq < 7 || seq > 18 ? 0 : (seq == 18 ? 20 : 30 + seq) * kMs;
    system.AddFrame(seq, {100 * kUs, 6 * kMs + lost_ns,
                          TestUsage(6 * kMs, seq == 18 ? 0 : lost_ns)});
  }
  return system;
}

TEST(Findings, GiveTheCauseInTheWordsOfTheirCommand) {
  const TestStack system = Preempted();
  const Finding first = system.Reported().findings(0);
  const Explanation explanation = system.ExplainedChain({"", 17, {}});
  EXPECT_EQ(first.command(),
            "cyber_perf explain --chain=/lidar,/objects --seq=17 DIR");
  EXPECT_THAT(explanation.text(), StartsWith("Task fusion was preempted"));
  EXPECT_THAT(first.text(),
              EndsWith(explanation.text() +
                       " 11 of the 12 slowest: fusion was preempted."));
}

TEST(Findings, TellACauseOnce) {
  const Report report = Preempted().Reported();
  EXPECT_THAT(report.findings(1).text(),
              EndsWith("Finding 1 gives the cause."));
  for (int i = 1; i < report.findings_size(); ++i) {
    EXPECT_THAT(report.findings(i).text(), Not(HasSubstr("preempted")));
  }
}

TEST(Findings, PutACauseBeforeAMainPathThatHasNone) {
  TestStack system;
  system.AddOtherFrames(0);
  for (int64_t due_ns = 0; due_ns < 4 * kSecond; due_ns += 100 * kMs) {
    system.other.TimerRun("logger", due_ns, due_ns, due_ns + 20 * kMs,
                          kFirstThreadProcessor + 200,
                          TestUsage(kMs, 19 * kMs, 200, 1), 100 * kMs);
  }
  const Finding first = system.Reported().findings(0);
  EXPECT_EQ(first.cause().stage(), "logger");
  EXPECT_TRUE(first.cause().usual());
  EXPECT_EQ(system.Explained().name(), "logger");
}

TEST(Findings, NameNoCauseInASoundRun) {
  TestStack system;
  system.AddOtherFrames();
  system.AddFrame(7, {100 * kUs, 11 * kMs, TestUsage(8 * kMs, 3 * kMs)});
  const Report report = system.Reported();
  for (const Finding& finding : report.findings()) {
    EXPECT_FALSE(finding.has_cause()) << finding.text();
  }
  const Explanation explanation = system.Explained();
  EXPECT_EQ(explanation.name(), "/lidar,/objects");
  EXPECT_EQ(explanation.text(),
            "No step is far enough above its usual time to name a cause. In "
            "the longest, fusion computed for 8.00 ms.");
}

TEST(Findings, BeginWithAStop) {
  TestStack system;
  system.AddOtherFrames();
  system.AddFrame(7, {100 * kUs, 156 * kMs});
  system.stack.Stop(TestStack::DispatchTime(7) + 153 * kMs, 120 * kMs,
                    160 * kMs);
  const Finding first = system.Reported().findings(0);
  EXPECT_THAT(first.text(),
              StartsWith("Process stack 1 was stopped for at least 120 ms"));
  EXPECT_THAT(first.command(), HasSubstr("--seq=7"));
}

// A timer takes the newest /objects, and has no tick between seqs 7 and 8.
TEST(Findings, SeeASlowMessageThatALaterOneOvertook) {
  TestStack system;
  system.AddOtherFrames(2);
  system.AddFrame(7, {100 * kUs, 196 * kMs});
  system.AddFrame(8);
  for (uint64_t seq = 1; seq <= TestStack::kFrames; ++seq) {
    system.other.Send({"/cmd", 3, seq}, TestStack::SendTime(seq) + 20 * kMs,
                      {{{"/objects", 2, seq == 7 ? 6 : seq}},
                       "control",
                       kMs,
                       false,
                       TestUsage(kMs)});
  }
  const Explanation explanation = system.Explained();
  EXPECT_EQ(explanation.name(), "/lidar,/objects,/cmd");
  EXPECT_EQ(explanation.headline(),
            "Seq 7 on /lidar, sent at +1.400 s, took 197 ms to reach /objects "
            "(usually 7.10 ms), and went no further.");
  EXPECT_THAT(system.Reported().findings(0).text(),
              HasSubstr("Task fusion was blocked for 190 ms"));
}

TEST(Findings, SeeAWaitThatOverwroteItsMessages) {
  TestStack system;
  system.AddOtherFrames(2);
  system.Deliver(7);
  const int64_t at_ns = TestStack::DispatchTime(7);
  system.stack.Step(SchedPerf::NOTIFY_IN, "fusion", at_ns, 0)
      .Run("lane", at_ns, at_ns + 201 * kMs, TaskState::DATA_WAIT, 0);
  system.AddFrame(8, {2 * kMs});
  EXPECT_THAT(system.Reported().findings(0).text(),
              EndsWith("Processor 0 was held by lane for 201 ms."));
}

TEST(Findings, BlameWhatKeepsABacklogGrowing) {
  TestStack system;
  system.last_seq = 25;
  int64_t wait_ns = 100 * kUs;
  for (uint64_t seq = 1; seq <= TestStack::kFrames;
       ++seq, wait_ns += 50 * kMs + 10 * kUs) {
    system.AddFrame(seq, {wait_ns, 250 * kMs, TestUsage(100 * kMs, 150 * kMs)});
  }
  EXPECT_EQ(system.ExplainedChain().cause().kind(), Step::PREEMPTED);
}

TEST(Question, ChoosesByTime) {
  const TestStack system = Preempted();
  const auto at = [&](int64_t at_ns) {
    return system.Explained({"fusion", {}, kTestEpochNs + at_ns});
  };
  EXPECT_EQ(at(TestStack::DispatchTime(3)).seq(), 3);
  EXPECT_EQ(at(TestStack::DispatchTime(9) + 20 * kMs).seq(), 9);
  EXPECT_TRUE(at(TestStack::DispatchTime(9) + 20 * kMs).notes().empty());
  const Explanation nearest = at(TestStack::DispatchTime(5) - 30 * kMs);
  EXPECT_EQ(nearest.seq(), 5);
  EXPECT_THAT(nearest.notes(), testing::ElementsAre(HasSubstr("nearest")));
}

TEST(Question, KeepsToTheTimeRange) {
  AnalysisOptions options;
  options.to = TimeBound{TestStack::SendTime(10) + kMs / 2};
  EXPECT_EQ(Preempted().Explained({}, options).seq(), 10);
}

TEST(Question, OnASkippedMessageNamesTheReader) {
  TestStack system;
  system.AddOtherFrames();
  system.Deliver(7);
  const Explanation explanation = system.ExplainedChain({"", 7, {}});
  EXPECT_THAT(explanation.headline(), HasSubstr("led to no traced message"));
  EXPECT_EQ(explanation.text(), "It was skipped by fusion.");
  EXPECT_EQ(system.Explained({"fusion", 7, {}}).text(), explanation.text());
  EXPECT_THAT(system.Explained({"/lidar", 7, {}}).notes(),
              testing::ElementsAre(explanation.text()));
}

TEST(Findings, DoNotPutASkipDownToADelayTooShortForIt) {
  TestStack system;
  system.AddOtherFrames(2);
  system.Deliver(7);
  system.AddFrame(8, {100 * kUs, 30 * kMs});
  const Report report = system.Reported();
  EXPECT_THAT(report.findings(0).text(), EndsWith("on /lidar."));
  EXPECT_THAT(Findings(report), HasSubstr("fusion was blocked for 24.0 ms"));
}

TEST(Question, OnAMessageAfterADeathNamesTheProcess) {
  TestStack system;
  system.stack_dies = true;
  for (uint64_t seq = 1; seq <= 50; ++seq) {
    if (seq <= 10) {
      system.AddFrame(seq);
    } else {
      system.driver.Send({"/lidar", 1, seq}, TestStack::SendTime(seq));
      system.last_seq = seq;
    }
  }
  const Cause cause = system.ExplainedChain({"", 12, {}}).cause();
  EXPECT_EQ(cause.kind(), Step::DIED);
  EXPECT_EQ(cause.stage(), "stack 1");
  EXPECT_EQ(system.Reported().findings(0).cause().text(), cause.text());
  EXPECT_EQ(system.Explained().text(), cause.text());
  EXPECT_THAT(system.ExplainedChain().notes(), testing::Contains(cause.text()));
}

TEST(Question, IsAnsweredLongAfterItsRunsAreForgotten) {
  TestStack system;
  for (uint64_t seq = 1; seq <= 3000; ++seq) {
    system.AddFrame(seq, seq == 1500 ? TestFrame{40 * kMs} : TestFrame());
  }
  const int64_t at_ns = TestStack::DispatchTime(1500);
  system.stack.Run("lane", at_ns, at_ns + 39 * kMs, TaskState::DATA_WAIT, 0);
  EXPECT_THAT(system.ExplainedChain().text(), HasSubstr("held by lane"));
}

}  // namespace

}  // namespace apollo::cyber::perf
