#include "cyber/tools/cyber_perf/pairing/channel_pairer.h"

#include <cstdint>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::AllOf;
using testing::HasSubstr;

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

TEST(Latency, RunsToTheLastStageAndIsExactToTheNanosecond) {
  TestTrace writer, reader;
  for (const TransPerf stage : StageSet::All()) {
    (stage < kFirstReaderStage ? writer : reader)
        .Stage(stage, "/a", 1, IndexOf(stage) * (IndexOf(stage) + 1) / 2);
  }
  const Channel channel = ReportOnAll({writer, reader}).channels(0);
  EXPECT_EQ(channel.latency().max_ns(), 55);
  ASSERT_EQ(channel.stages_size(), kStageCount - 1);
  for (int from = 0; from + 1 < kStageCount; ++from) {
    EXPECT_EQ(channel.stages(from).from(),
              StageName(static_cast<TransPerf>(from)));
    EXPECT_EQ(channel.stages(from).latency().max_ns(), from + 1);
  }
}

TEST(Latency, TheFindingNamesTheWorstMessageAndTheLongestStage) {
  TestTrace trace;
  SendAll(1, 20, &trace);
  ReceiveAll(1, 20, &trace, 10 * kUs);
  for (int seq = 1; seq <= 20; ++seq) {
    trace.Stage(TransPerf::CALLBACK, "/a", seq,
                (seq * 10 + (seq == 13 ? 8 : 1)) * kMs);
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
      trace.Stage(TransPerf::FETCH, "/a", seq, seq * 10 * kMs + at_ns)
          .Stage(TransPerf::CALLBACK, "/a", seq, seq * 10 * kMs + at_ns + 1);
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
  trace.Send("/a", 1, 0)
      .Receive("/a", 1, 10)
      .Stage(TransPerf::CALLBACK, "/a", 1, 20);
  const Channel channel =
      ReportOn(trace.Stage(TransPerf::NOTIFY, "/a", 1, 25)).channels(0);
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

  AnalysisOptions longer;
  longer.horizon_ns = 7 * kSecond;
  EXPECT_EQ(ReportOn(trace, longer).channels(0).latency().max_ns(),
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
TEST(SavingMemory, CountsStayExact) {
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

}  // namespace

}  // namespace apollo::cyber::perf
