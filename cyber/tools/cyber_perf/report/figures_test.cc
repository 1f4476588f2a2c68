// The figures of channels and tasks, on traces whose truth is known.

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/observer.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// Seq n goes out at n * 10 ms, plus `offset_ns`.
void SendAll(int first, int last, TestTrace* trace, int64_t offset_ns = 0) {
  for (int seq = first; seq <= last; ++seq) {
    trace->Send("/a", seq, seq * 10 * kMs + offset_ns);
  }
}

void ReceiveAll(int first, int last, TestTrace* trace,
                int64_t offset_ns = kMs) {
  for (int seq = first; seq <= last; ++seq) {
    trace->Receive("/a", seq, seq * 10 * kMs + offset_ns);
  }
}

// The processes are named by their position: cyber_perf_0.data and so on.
Report ReportOnAll(const std::vector<TestTrace>& traces,
                   const AnalysisOptions& options = {}) {
  const TestDirectory directory;
  for (size_t i = 0; i < traces.size(); ++i) {
    directory.Add(std::to_string(i), traces[i]);
  }
  return ReportOn(directory, options);
}

TEST(Pairing, AnUntracedWriterThatIsAheadDoesNotTakeTheOthersSends) {
  TestTrace writer;
  TestTrace reader;
  SendAll(1, 50, &writer, kSecond);
  ReceiveAll(1, 50, &reader, kSecond + kMs);
  ReceiveAll(1, 50, &reader);
  const Channel channel = Named(ReportOnAll({writer, reader}).channels(), "/a");
  EXPECT_EQ(channel.latency().min_ns(), kMs);
  EXPECT_EQ(channel.latency().count(), 50);
  EXPECT_EQ(channel.unpaired(), 50);
}

TEST(Percentiles, AreWithin1PercentOfTheNearestRankAtAnyScaleAndSign) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<int64_t> values(1 + random() % 500);
    Histogram histogram;
    for (int64_t& value : values) {
      value = static_cast<int64_t>(random()) >> (2 + random() % 62);
      histogram.Add(value);
    }
    std::sort(values.begin(), values.end());
    for (const int permille : {1, 500, 900, 990, 999}) {
      EXPECT_THAT(
          histogram.Permille(permille),
          Within1Percent(values[(values.size() * permille + 999) / 1000 - 1]));
    }
    Distribution distribution;
    histogram.Fill(true, &distribution);
    EXPECT_EQ(distribution.min_ns(), values.front());
    EXPECT_EQ(distribution.max_ns(), values.back());
    for (const Distribution::Bucket& bucket : distribution.histogram()) {
      EXPECT_EQ(
          bucket.count(),
          std::upper_bound(values.begin(), values.end(), bucket.high_ns()) -
              std::lower_bound(values.begin(), values.end(), bucket.low_ns()));
    }
  }
}

TEST(Latency, RunsToTheLastStageAndIsExactToTheNanosecond) {
  TestTrace writer, reader;
  for (int stage = 0; stage < kStageCount; ++stage) {
    (stage < kFirstReaderStage ? writer : reader)
        .Stage(stage, "/a", 1, stage * (stage + 1) / 2);
  }
  const Channel channel = ReportOnAll({writer, reader}).channels(0);
  EXPECT_EQ(channel.latency().max_ns(), 55);
  ASSERT_EQ(channel.stages_size(), kStageCount - 1);
  for (int from = 0; from + 1 < kStageCount; ++from) {
    EXPECT_EQ(channel.stages(from).from(), StageName(from));
    EXPECT_EQ(channel.stages(from).latency().max_ns(), from + 1);
  }
}

TEST(Latency, TheFindingNamesTheWorstMessageAndTheLongestStage) {
  TestTrace trace;
  SendAll(1, 20, &trace);
  ReceiveAll(1, 20, &trace, 10 * kUs);
  for (int seq = 1; seq <= 20; ++seq) {
    trace.Stage(kCallback, "/a", seq, (seq * 10 + (seq == 13 ? 8 : 1)) * kMs);
  }
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.channels(0).worst().at_ns(), kTestEpochNs + 130 * kMs);
  EXPECT_THAT(Findings(report),
              HasSubstr("8.00 ms at worst (seq 13 at +0.130 s). Its longest "
                        "stage is DISPATCH to CALLBACK."));
}

TEST(Latency, IsNegativeWithAWarningIfTheReadersClockIsBehind) {
  TestTrace writer, reader(-3 * kSecond);
  SendAll(1, 100, &writer);
  ReceiveAll(1, 100, &reader, -2 * kSecond);
  const Report report = ReportOnAll({writer, reader});
  const Channel& channel = report.channels(0);
  EXPECT_EQ(channel.latency().count(), 100);
  EXPECT_EQ(channel.latency().max_ns(), -2 * kSecond);
  EXPECT_EQ(channel.lost(), 0);
  EXPECT_THAT(Warnings(report), HasSubstr("clock is behind the writer's"));
}

TEST(Latency, StagesThatOccurForEachReaderOfAProcessMakeOneMessage) {
  TestTrace trace;
  SendAll(1, 10, &trace);
  ReceiveAll(1, 10, &trace);
  for (int seq = 1; seq <= 10; ++seq) {
    for (const int64_t at_ns : {2 * kMs, 15 * kMs}) {
      trace.Stage(kFetch, "/a", seq, seq * 10 * kMs + at_ns)
          .Stage(kCallback, "/a", seq, seq * 10 * kMs + at_ns + 1);
    }
  }
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.channels(0).received(), 10);
  EXPECT_EQ(report.channels(0).latency().min_ns(), 15 * kMs + 1);
  EXPECT_EQ(Warnings(report), "");
}

TEST(Latency, ADispatchForEachMessageTypeMakesOneMessage) {
  TestTrace trace;
  SendAll(1, 10, &trace);
  ReceiveAll(1, 10, &trace, kMs);
  ReceiveAll(1, 10, &trace, 2 * kMs);
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.channels(0).received(), 10);
  EXPECT_EQ(report.channels(0).unpaired(), 0);
  EXPECT_THAT(Warnings(report), HasSubstr("two types"));
}

TEST(Latency, NotifyMayFollowTheCallback) {
  TestTrace trace;
  trace.Send("/a", 1, 0).Receive("/a", 1, 10).Stage(kCallback, "/a", 1, 20);
  const Channel channel =
      ReportOn(trace.Stage(kNotify, "/a", 1, 25)).channels(0);
  EXPECT_EQ(channel.received(), 1);
  EXPECT_EQ(channel.latency().max_ns(), 20);
}

TEST(Loss, IsCountedForEachReaderBetweenItsFirstAndLastMessage) {
  TestTrace writer, lossy, visitor;
  SendAll(1, 100, &writer);
  ReceiveAll(1, 40, &lossy);
  ReceiveAll(44, 100, &lossy);
  ReceiveAll(30, 60, &visitor, 2 * kMs);
  const Report report = ReportOnAll({writer, lossy, visitor});
  const Channel& channel = report.channels(0);
  EXPECT_EQ(channel.received(), 97 + 31);
  EXPECT_EQ(channel.lost(), 3);
  ASSERT_EQ(channel.readers_size(), 2);
  EXPECT_EQ(channel.readers(0).lost(), 3);
  EXPECT_EQ(channel.readers(1).lost(), 0);
  EXPECT_EQ(channel.readers(1).latency().min_ns(), 2 * kMs);
  EXPECT_THAT(report.findings(0).text(),
              AllOf(HasSubstr("/a lost 3 messages (3%)"),
                    HasSubstr("cyber_perf_1.data")));
  EXPECT_THAT(report.notes(), testing::Contains(HasSubstr("cannot tell")));
}

TEST(Loss, AnOutageFarLongerThanTheHorizonIsCountedInFull) {
  TestTrace writer, reader;
  SendAll(1, 20000, &writer);
  ReceiveAll(1, 10, &reader);
  ReceiveAll(19991, 20000, &reader);
  EXPECT_EQ(ReportOnAll({writer, reader}).channels(0).lost(), 19980);
}

TEST(Loss, AReceiptAfterTheHorizonIsUnpairedAndNotLost) {
  TestTrace trace;
  SendAll(1, 3, &trace);
  ReceiveAll(1, 1, &trace);
  ReceiveAll(3, 3, &trace);
  ReceiveAll(2, 2, &trace, 6 * kSecond);
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.channels(0).lost(), 0);
  EXPECT_EQ(report.channels(0).unpaired(), 1);
  EXPECT_THAT(Warnings(report), HasSubstr("--horizon"));

  AnalysisOptions patient;
  patient.horizon_ns = 7 * kSecond;
  EXPECT_EQ(ReportOn(trace, patient).channels(0).latency().max_ns(),
            6 * kSecond);
}

TEST(Loss, AGapInTheWritersSeqIsNeitherLossNorAPeriod) {
  TestTrace trace;
  SendAll(1, 10, &trace);
  SendAll(16, 20, &trace);
  ReceiveAll(1, 20, &trace);
  const Report report = ReportOn(trace);
  const Channel& channel = report.channels(0);
  EXPECT_EQ(channel.lost(), 0);
  EXPECT_EQ(channel.unrecorded_sends(), 5);
  EXPECT_EQ(channel.period().max_ns(), 10 * kMs);
  EXPECT_THAT(Warnings(report), HasSubstr("the recorder dropped"));
}

TEST(OneEnd, AWriterAloneHasARateAndNoLoss) {
  TestTrace writer;
  SendAll(1, 10, &writer);
  const Channel channel = ReportOn(writer).channels(0);
  EXPECT_DOUBLE_EQ(channel.rate_hz(), 100);
  EXPECT_EQ(channel.lost(), 0);
  EXPECT_EQ(channel.latency().count(), 0);
}

TEST(OneEnd, AReaderAloneHasARateAndNoLatency) {
  TestTrace reader;
  ReceiveAll(5, 14, &reader);
  const Report report = ReportOn(reader);
  EXPECT_EQ(report.channels(0).received(), 10);
  EXPECT_DOUBLE_EQ(report.channels(0).rate_hz(), 100);
  EXPECT_EQ(report.channels(0).latency().count(), 0);
  EXPECT_THAT(Warnings(report), HasSubstr("the writer was not traced"));
}

TEST(RepeatedSeq, TwoWritersPairByTimeAndLoseApart) {
  TestTrace first, second, reader;
  SendAll(1, 100, &first);
  SendAll(1, 100, &second, 505 * kMs);
  ReceiveAll(1, 49, &reader);
  ReceiveAll(51, 100, &reader);
  ReceiveAll(1, 100, &reader, 507 * kMs);
  const Report report = ReportOnAll({first, second, reader});
  const Channel& channel = report.channels(0);
  EXPECT_EQ(channel.writers(), 2);
  EXPECT_EQ(channel.lost(), 1);
  EXPECT_EQ(channel.latency().min_ns(), kMs);
  EXPECT_EQ(channel.latency().max_ns(), 2 * kMs);
  EXPECT_EQ(Warnings(report), "");
}

TEST(RepeatedSeq, ARestartedWriterLosesNothing) {
  TestTrace trace;
  for (const int64_t start_ns : {int64_t{0}, 2 * kSecond}) {
    SendAll(1, 100, &trace, start_ns);
    ReceiveAll(1, 100, &trace, start_ns + kMs);
  }
  const Report report = ReportOn(trace);
  EXPECT_EQ(report.channels(0).latency().count(), 200);
  EXPECT_EQ(report.channels(0).latency().max_ns(), kMs);
  EXPECT_EQ(report.channels(0).lost(), 0);
  EXPECT_EQ(Warnings(report), "");
}

TEST(RepeatedSeq, WritersInStepAreWarnedOf) {
  TestTrace first, second, reader;
  SendAll(1, 10, &first);
  SendAll(1, 10, &second, 100 * kUs);
  ReceiveAll(1, 10, &reader, 1000 * kUs);
  ReceiveAll(1, 10, &reader, 1100 * kUs);
  const Report report = ReportOnAll({first, second, reader});
  EXPECT_EQ(report.channels(0).received(), 20);
  EXPECT_EQ(report.channels(0).lost(), 0);
  EXPECT_THAT(Warnings(report), HasSubstr("fitted two sends"));
}

// So many messages are in the horizon that the analyser settles them early.
TEST(Crowding, CountsStayExact) {
  constexpr int kMessages = 130'000;
  TestTrace writer, reader;
  for (int seq = 1; seq <= kMessages; ++seq) {
    writer.Send("/a", seq, seq * kUs);
    if (seq % 1000 != 500) {
      reader.Receive("/a", seq, seq * kUs + 2 * kMs);
    }
  }
  const Report report = ReportOnAll({writer, reader});
  EXPECT_EQ(report.channels(0).lost(), kMessages / 1000);
  EXPECT_EQ(report.channels(0).latency().count(), kMessages / 1000 * 999);
  EXPECT_EQ(Warnings(report), "");
}

TEST(Rate, GapsAreFoundWithTheirPlace) {
  TestTrace trace;
  SendAll(1, 40, &trace);
  SendAll(41, 70, &trace, 20 * kMs);
  SendAll(71, 100, &trace, 320 * kMs);
  const Report report = ReportOn(trace);
  const Channel& channel = report.channels(0);
  ASSERT_EQ(channel.gap_count(), 2);
  EXPECT_EQ(channel.gaps(0).length_ns(), 310 * kMs);
  EXPECT_EQ(channel.gaps(1).after_seq(), 40);
  EXPECT_THAT(Findings(report), HasSubstr("310 ms (after seq 70 at +0.720 s)"));
}

TEST(Names, AreEscapedAndAnUnknownIdIsWarnedOf) {
  const Report report =
      ReportOn(TestTrace().Send("/caf\xe9\x1b[2J", 1, 0).Send("", 1, 1));
  EXPECT_EQ(report.channels(0).name(), "(unnamed)");
  EXPECT_EQ(report.channels(1).name(), "/caf\\xe9\\x1b[2J");
  EXPECT_THAT(Warnings(report), HasSubstr("never registered"));
}

TEST(Defects, EachHasAWarningThatNamesItsFile) {
  const TestDirectory directory;
  directory.Add("a",
                "1\n1\t0\t/a\t1\t900000000\t-\nnoise\n1\t0\t/b\t1\t5\t-\n"
                "1\t77\t/a\t1\t6\t-\n1\t0\t/a\t2\t9");
  EXPECT_THAT(
      ReportOn(directory).warnings(),
      ElementsAre(HasSubstr("a.data: skipped 1 bad line, the first at line 3"),
                  HasSubstr("a.data is truncated"),
                  HasSubstr("a.data: skipped 1 event of an unknown kind"),
                  HasSubstr("a.data: stamps go back by 900 ms at line 4")));
}

TEST(Defects, AnOpeningStampAloneIsATraceWithoutEvents) {
  const Report report = ReportOn(TestTrace());
  EXPECT_EQ(Findings(report), "The trace has no events.\n");
  EXPECT_EQ(Warnings(report), "");
}

TEST(Tasks, WaitRunsFromTheFirstPendingWakeUp) {
  TestTrace trace;
  trace.Step(kNotifyIn, "t", 100).Step(kNotifyIn, "t", 150).Run("t", 400, 450);
  const Task task = ReportOn(trace.Run("t", 500, 510)).tasks(0);
  EXPECT_EQ(task.runs(), 2);
  EXPECT_EQ(task.wait().count(), 1);
  EXPECT_EQ(task.wait().max_ns(), 300);
  EXPECT_EQ(task.worst_wait().at_ns(), kTestEpochNs + 100);
}

TEST(Tasks, AnActivationSpansSwapsUpToTheNextWaitForData) {
  TestTrace trace;
  trace.Step(kNotifyIn, "t", 100)
      .Run("t", 110, 130, kStateReady)
      .Run("t", 150, 180, kStateReady)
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
  trace.Step(kSwapOut, "t", 10).Step(kSwapIn, "t", 20).Run("t", 900, 905);
  const Report report = ReportOn(trace.Step(kSwapIn, "t", 1000));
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
  trace.Run("a", 0, 500, kStateDataWait, 3)
      .Run("b", 600, 1000, kStateDataWait, 3)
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
  trace.Run("span", 0, 100, kStateFinished, kThread)
      .Run("span", 10, 20, kStateFinished, kThread)
      .Run("span", 15, 55, kStateFinished, kThread + 1);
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

TEST(Narrowing, ARangeKeepsMessagesByTheirSendAndRunsByTheirBeginning) {
  TestTrace trace;
  SendAll(1, 100, &trace);
  ReceiveAll(1, 24, &trace, 15 * kMs);
  ReceiveAll(26, 49, &trace, 15 * kMs);
  ReceiveAll(51, 100, &trace, 15 * kMs);
  trace.Run("t", 190 * kMs, 210 * kMs).Run("t", 290 * kMs, 330 * kMs);
  AnalysisOptions options;
  options.from = TimeBound{200 * kMs, true};
  options.to = TimeBound{kTestEpochNs + 300 * kMs, false};
  const Report report = ReportOn(trace, options);
  EXPECT_EQ(report.channels(0).sent(), 11);
  EXPECT_EQ(report.channels(0).received(), 10);
  EXPECT_EQ(report.channels(0).lost(), 1);
  EXPECT_EQ(report.tasks(0).runs(), 1);
  EXPECT_EQ(report.tasks(0).run_time().max_ns(), 40 * kMs);
  EXPECT_EQ(Warnings(report), "");

  options.from = options.to = TimeBound{9 * kSecond, true};
  EXPECT_EQ(Findings(ReportOn(trace, options)),
            "No event lies in the time range.\n");
}

TEST(Narrowing, AFilterHidesNamesButNotTheirShareOfAProcessor) {
  TestTrace trace;
  trace.Send("/shown", 1, 0).Send("/other", 1, 0);
  trace.Run("/shown", 0, 10, 4, 0).Run("/other", 10, 30, 4, 0);
  AnalysisOptions options;
  options.name_filter = [](absl::string_view name) { return name == "/shown"; };
  const Report report = ReportOn(trace, options);
  EXPECT_EQ(report.channels_size(), 1);
  EXPECT_EQ(report.tasks_size(), 1);
  EXPECT_EQ(report.processors(0).busy_ns(), 30);
}

TEST(Detail, SeriesAddUpToTheTotals) {
  TestTrace trace;
  SendAll(1, 1000, &trace);
  ReceiveAll(1, 1000, &trace);
  AnalysisOptions options;
  options.detailed = true;
  const Report report = ReportOn(trace.Run("t", kSecond, 3 * kSecond), options);
  const auto sum = [](const auto& all) {
    return std::accumulate(all.begin(), all.end(), int64_t{0});
  };
  const Series& latency = report.channels(0).latency_over_time();
  EXPECT_EQ(latency.step_ns(), 50 * kMs);
  EXPECT_EQ(sum(latency.count()), 1000);
  EXPECT_EQ(sum(latency.sum_ns()), 1000 * kMs);
  EXPECT_EQ(sum(report.tasks(0).run_over_time().sum_ns()), 2 * kSecond);
  EXPECT_EQ(report.tasks(0).run_over_time().sum_ns(30), 50 * kMs);
}

TEST(Observing, EachMessageIsShownOnceWithItsFate) {
  using Outcome = MessageRecord::Outcome;
  struct Fates : Observer {
    void OnBegin(const Report&) override {}
    void OnRun(const RunRecord&) override {}
    void OnMessage(const MessageRecord& message) override {
      by_seq.emplace(message.seq, message.outcome);
    }
    std::multimap<uint64_t, Outcome> by_seq;
  } fates;
  TestTrace trace;
  SendAll(1, 5, &trace);
  for (const int seq : {2, 4, 9}) {
    ReceiveAll(seq, seq, &trace);
  }
  AnalysisOptions options;
  options.observer = &fates;
  ReportOn(trace, options);
  EXPECT_THAT(
      fates.by_seq,
      ElementsAre(Pair(1, Outcome::kUnread), Pair(2, Outcome::kDelivered),
                  Pair(3, Outcome::kLost), Pair(4, Outcome::kDelivered),
                  Pair(5, Outcome::kUnread), Pair(9, Outcome::kUnpaired)));
}

}  // namespace
}  // namespace apollo::cyber::perf
