// What never happens again leaves no line, and so no bad figure.

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::HasSubstr;

// Ten messages a second, from seq 1 to `last`.
void SendUntil(int last, const char* channel, TestTrace* trace) {
  for (int seq = 1; seq <= last; ++seq) {
    trace->Send(channel, seq, seq * 100 * kMs);
  }
}

TestTrace AliveFor(int seconds) {
  TestTrace trace;
  SendUntil(seconds * 10, "/alive", &trace);
  return trace;
}

TEST(Stalls, AChannelFallsSilentWhileItsProcessGoesOn) {
  const TestDirectory directory;
  TestTrace lives = AliveFor(20);
  SendUntil(20, "/dies", &lives);
  SendUntil(195, "/winds_down", &lives);
  lives.Send("/once", 1, kMs);
  directory.Add("a", lives);
  const Report report = ReportOn(directory);
  EXPECT_EQ(Named(report.channels(), "/dies").silence().length_ns(),
            18 * kSecond);
  EXPECT_EQ(Warnings(report),
            "/dies fell silent at +2.000 s, while process cyber_perf_a.data "
            "went on for 18.0 s.\n");
  EXPECT_THAT(Findings(report), HasSubstr("/dies fell silent"));

  AnalysisOptions early;
  early.to = TimeBound{2 * kSecond};
  EXPECT_EQ(Warnings(ReportOn(directory, early)), "");
}

TEST(Stalls, AReaderThatGoesDeafLosesWhatFollowsButOneThatLeavesDoesNot) {
  const TestDirectory directory;
  TestTrace writer;
  SendUntil(200, "/a", &writer);
  directory.Add("a", writer);
  TestTrace deaf = AliveFor(20);
  TestTrace leaves;
  for (int seq = 1; seq <= 20; ++seq) {
    deaf.Receive("/a", seq, seq * 100 * kMs + kMs);
    leaves.Receive("/a", seq, seq * 100 * kMs + kMs);
  }
  directory.Add("b", deaf);
  directory.Add("c", leaves);

  const Report report = ReportOn(directory);
  EXPECT_EQ(Named(report.channels(), "/a").lost(), 180);
  EXPECT_THAT(
      report.warnings(),
      testing::ElementsAre(
          HasSubstr("cyber_perf_c.data stops at +2.001 s. It only listened"),
          "/a stopped reaching a reader at +2.001 s, while the sends and its "
          "process cyber_perf_b.data went on for 18.0 s."));
}

TEST(Stalls, ATaskHangsOrStarves) {
  TestTrace trace = AliveFor(20);
  trace.Step(SchedPerf::SWAP_IN, "hangs", kSecond);
  trace.Step(SchedPerf::NOTIFY_IN, "starves", 2 * kSecond);
  trace.Step(SchedPerf::SWAP_IN, "cut_by_the_end", 19'500 * kMs);
  trace.Run("always_slow", 0, 12 * kSecond)
      .Step(SchedPerf::SWAP_IN, "always_slow", 13 * kSecond);
  trace.Run("woken_in_its_run", 0, 2 * kMs)
      .Step(SchedPerf::NOTIFY_IN, "woken_in_its_run", kMs);

  const Report report = ReportOn(trace);
  EXPECT_EQ(Named(report.tasks(), "hangs").unfinished_run().length_ns(),
            19 * kSecond);
  EXPECT_EQ(Warnings(report),
            "hangs began a run at +1.000 s that never ended, while process "
            "cyber_perf_a.data went on for 19.0 s.\n"
            "starves was woken at +2.000 s and never ran, while process "
            "cyber_perf_a.data went on for 18.0 s.\n"
            "cut_by_the_end: a run had lasted 500 ms when the trace ended, and "
            "is in no figure.\n");
}

TEST(Stalls, ATaskThatIsWokenInVainIsAFinding) {
  TestTrace trace;
  for (int64_t at_ns = 0; at_ns < kSecond; at_ns += 50 * kMs) {
    for (const char* task : {"fusion", "reader", "/internal/task1"}) {
      trace.Step(SchedPerf::NOTIFY_IN, task, at_ns)
          .Run(task, at_ns + kMs, at_ns + kMs + 2 * kUs);
    }
    trace.Run("reader", at_ns + kUs, at_ns + 9 * kUs, TaskState::READY);
  }
  for (int64_t at_ns = 0; at_ns < 2 * kSecond; at_ns += 50 * kMs) {
    trace.Step(SchedPerf::NOTIFY_IN, "starves_later", at_ns)
        .Run("starves_later", at_ns + kMs, at_ns + kMs + 2 * kUs,
             at_ns < kSecond / 2 ? TaskState::READY : TaskState::DATA_WAIT);
  }
  const Report report = ReportOn(trace);
  EXPECT_TRUE(Named(report.tasks(), "starves_later").starved());
  AnalysisOptions early;
  early.to = TimeBound{kSecond};
  EXPECT_THAT(ReportOn(trace, early).findings(0).text(),
              HasSubstr("fusion was woken 20 times and never ran a callback"));
  EXPECT_FALSE(Named(report.tasks(), "reader").starved());
  EXPECT_FALSE(Named(report.tasks(), "/internal/task1").starved());
}

TEST(Stalls, OneSpikeIsAFindingThoughAnotherChannelIsSlower) {
  TestTrace trace;
  for (int seq = 1; seq <= 500; ++seq) {
    const int64_t at_ns = seq * 10 * kMs;
    trace.Send("/slow", seq, at_ns).Receive("/slow", seq, at_ns + 3 * kMs);
    trace.Send("/quick", seq, at_ns)
        .Receive("/quick", seq, at_ns + (seq == 77 ? 900 * kMs : 100 * kUs));
  }
  EXPECT_THAT(ReportOn(trace).findings(0).text(),
              testing::AllOf(HasSubstr("/quick has a spike"),
                             HasSubstr("900 ms (seq 77")));
}

}  // namespace
}  // namespace apollo::cyber::perf
