#include <string>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

// Where the trace cannot tie an output to its input.

namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int64_t kPeriod = 100 * kMs;

// A process whose reader of /a has a callback of `callback_ns` for each
// message.
TestTrace Reading(int64_t callback_ns) {
  TestTrace trace;
  for (int seq = 1; seq <= 60; ++seq) {
    const int64_t at_ns = seq * kPeriod;
    const int64_t end_ns = at_ns + kMs + callback_ns;
    trace.Send("/a", seq, at_ns - kMs).Receive("/a", seq, at_ns);
    trace.Step(SchedPerf::NOTIFY_IN, "node_/a", at_ns + kUs)
        .Run("node_/a", at_ns + kMs, end_ns, TaskState::READY)
        .Run("node_/a", end_ns + kUs, end_ns + 2 * kUs);
  }
  return trace;
}

Report Follow(const TestTrace& trace) {
  AnalysisOptions options;
  options.chains = {{"/a", "/b"}};
  return ReportOn(trace, options);
}

TEST(Estimates, AWorkerThreadsSendIsNotBlamedOnABusyTask) {
  TestTrace trace = Reading(10 * kUs);
  for (int seq = 1; seq <= 60; ++seq) {
    trace.Send("/b", seq, seq * kPeriod + 30 * kMs);
    trace.Run("hog", seq * kPeriod, seq * kPeriod + 90 * kMs, TaskState::READY);
  }
  const Report report = Follow(trace);
  EXPECT_TRUE(report.chains(0).estimated());
  EXPECT_TRUE(report.chains(0).lower_bound());
  EXPECT_EQ(report.chains(0).hops(1).task(), "");
  EXPECT_THAT(Warnings(report), HasSubstr("worker thread"));
}

TEST(Estimates, JobsAreTiedUnlessTheyOverlap) {
  for (const int64_t job_ns : {35 * kMs, 135 * kMs}) {
    TestTrace trace = Reading(10 * kUs);
    for (int seq = 1; seq <= 60; ++seq) {
      const int64_t begin_ns = seq * kPeriod + 2 * kMs;
      trace
          .Run("/internal/task" + std::to_string(seq % 2), begin_ns,
               begin_ns + job_ns)
          .Send("/b", seq, begin_ns + job_ns - kUs);
    }
    EXPECT_EQ(Follow(trace).chains(0).estimated(), job_ns > kPeriod);
  }
}

TEST(Estimates, TwoStagesOfOneProcessOnOneChannelGiveNoLowerBound) {
  TestTrace trace = Reading(20 * kMs);
  for (int seq = 1; seq <= 60; ++seq) {
    const int64_t at_ns = seq * kPeriod;
    trace.Send("/b", 2 * seq - 1, at_ns + 20 * kMs);
    trace.Run("other", at_ns + 50 * kMs, at_ns + 80 * kMs, TaskState::READY)
        .Send("/b", 2 * seq, at_ns + 79 * kMs);
  }
  const Report report = Follow(trace);
  EXPECT_TRUE(report.chains(0).estimated());
  EXPECT_THAT(Findings(report), Not(HasSubstr("at least")));
  EXPECT_THAT(Warnings(report), HasSubstr("several tasks or writers"));
}

TEST(Estimates, ACallbackMaySendTwiceWhileAnotherTaskRuns) {
  TestTrace trace = Reading(20 * kMs);
  for (int seq = 1; seq <= 60; ++seq) {
    const int64_t at_ns = seq * kPeriod;
    trace.Send("/b", 2 * seq - 1, at_ns + 10 * kMs)
        .Send("/b", 2 * seq, at_ns + 20 * kMs);
    trace.Run("other", at_ns, at_ns + 80 * kMs, TaskState::READY);
  }
  EXPECT_FALSE(Follow(trace).chains(0).estimated());
}

TEST(Estimates, ACallbackThatSleepsKeepsItsInput) {
  TestTrace trace;
  for (int seq = 1; seq <= 20; ++seq) {
    const int64_t at_ns = seq * kPeriod;
    trace.Send("/a", seq, at_ns - kMs).Receive("/a", seq, at_ns);
  }
  // Each callback takes 102 ms, so they fall further and further behind.
  int64_t now_ns = kPeriod + kUs;
  for (int seq = 1; seq <= 20; ++seq, now_ns += 102 * kMs) {
    trace.Run("node_/a", now_ns, now_ns + kMs, TaskState::SLEEP)
        .Run("node_/a", now_ns + 100 * kMs, now_ns + 102 * kMs - kUs,
             TaskState::READY)
        .Send("/b", seq, now_ns + 101 * kMs);
  }
  const Chain chain =
      Follow(trace.Run("node_/a", now_ns, now_ns + kUs)).chains(0);
  EXPECT_FALSE(chain.estimated());
  EXPECT_EQ(chain.latency().max_ns(), (102 + 19 * 2) * kMs + kUs);
}

TEST(Estimates, AChainThatFewInputsFeedIsSuggestedOnlyAsAGuess) {
  for (const int every : {1, 10}) {
    TestTrace trace = Reading(5 * kMs);
    for (int seq = 1; seq * every <= 60; ++seq) {
      trace.Send("/b", seq, seq * every * kPeriod + 2 * kMs);
    }
    EXPECT_EQ(ReportOn(trace).suggested_chains(0).guess(), every > 1);
  }
}

// Only the first 512 sends are sampled, so one trace ends after the sampling.
TEST(Estimates, WithoutTasksTheNearestInputThatAlternatesIsGuessed) {
  for (const int sends : {20, 600}) {
    TestTrace trace;
    for (int seq = 1; seq <= sends; ++seq) {
      const int64_t at_ns = seq * kPeriod;
      trace.Receive("/far", seq, at_ns).Receive("/near", seq, at_ns + kMs);
      if (seq % 2 == 1) {
        trace.Receive("/seldom", seq, at_ns + 2 * kMs);
      }
      if (seq > 1) {
        trace.Receive("/after_first_send", seq, at_ns + 3 * kMs);
      }
      trace.Send("/b", seq, at_ns + 4 * kMs);
    }
    const Report report = ReportOn(trace);
    ASSERT_EQ(report.suggested_chains_size(), 1);
    EXPECT_EQ(report.suggested_chains(0).name(), "/near,/b");
    EXPECT_TRUE(report.suggested_chains(0).guess());
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
