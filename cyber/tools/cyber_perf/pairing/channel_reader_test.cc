#include <vector>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

// Writer w sends seq n at n * 100 ms + w * `spacing_ns`.
std::vector<TestTrace> Lockstep(int64_t spacing_ns, int64_t delay_ns,
                                int lost_seq = 0) {
  std::vector<TestTrace> traces(4);
  for (int seq = 1; seq <= 30; ++seq) {
    for (int writer = 0; writer < 3; ++writer) {
      const int64_t sent_ns = seq * 100 * kMs + writer * spacing_ns;
      traces[writer].Send("/a", seq, sent_ns);
      if (seq != lost_seq || writer != 2) {
        traces[3].Receive("/a", seq, sent_ns + delay_ns);
      }
    }
  }
  return traces;
}

TEST(Lockstep, WritersPairInOrderAndHaveNoGaps) {
  for (const int64_t spacing_ns : {10 * kUs, 4900 * kUs, 5100 * kUs}) {
    for (const int lost_seq : {0, 20}) {
      const Channel channel =
          ReportOnAll(Lockstep(spacing_ns, 5 * kMs, lost_seq)).channels(0);
      EXPECT_EQ(channel.latency().min_ns(), 5 * kMs);
      EXPECT_EQ(channel.latency().max_ns(), 5 * kMs);
      EXPECT_EQ(channel.lost(), lost_seq != 0 ? 1 : 0);
      EXPECT_EQ(channel.gap_count(), 0);
    }
  }
}

TEST(Lockstep, AGapOfOneWriterShowsThoughTheOtherSendsOnAlsoInARange) {
  TestTrace trace;
  for (int seq = 1; seq <= 50; ++seq) {
    trace.Send("/a", seq, seq * 100 * kMs);
    trace.Send("/a", seq, (seq + (seq > 20 ? 5 : 0)) * 100 * kMs + 60 * kMs);
  }
  AnalysisOptions options;
  options.from = TimeBound{kSecond};
  options.to = TimeBound{4 * kSecond};
  const Channel channel = ReportOn(trace, options).channels(0);
  ASSERT_EQ(channel.gap_count(), 1);
  EXPECT_EQ(channel.gaps(0).after_seq(), 20);
  EXPECT_EQ(channel.gaps(0).length_ns(), 600 * kMs);
}

TEST(Lockstep, OneOfTwoWritersFallingSilentIsAGap) {
  TestTrace trace;
  SendAll(1, 500, &trace);
  SendAll(1, 100, &trace, /*offset_ns=*/3 * kMs);
  const Channel channel = ReportOn(trace).channels(0);
  ASSERT_EQ(channel.gap_count(), 1);
  EXPECT_EQ(channel.gaps(0).after_seq(), 100);
}

TEST(Lockstep, TheTimeThatAWriterTakesToRestartIsAGap) {
  TestTrace trace;
  SendAll(1, 50, &trace);
  SendAll(1, 80, &trace, /*offset_ns=*/kSecond);
  const Channel channel = ReportOn(trace).channels(0);
  ASSERT_EQ(channel.gap_count(), 1);
  EXPECT_EQ(channel.gaps(0).length_ns(), 510 * kMs);
}

TEST(Duplicates, CountTowardsNeitherLatencyNorLoss) {
  for (const int64_t later_ns : {30 * kMs, 400 * kMs}) {
    TestTrace writer, reader;
    SendAll(1, 90, &writer);
    ReceiveAll(1, 5, &reader);
    ReceiveAll(2, 2, &reader, later_ns);
    ReceiveAll(7, 90, &reader);
    const Channel channel = ReportOnAll({writer, reader}).channels(0);
    EXPECT_EQ(channel.duplicates(), 1);
    EXPECT_EQ(channel.lost(), 1);
    EXPECT_EQ(channel.unpaired(), 0);
    EXPECT_EQ(channel.latency().max_ns(), kMs);
  }
}

TEST(History, HasNoLatencyWithinTheHorizonOrBeyond) {
  for (const int64_t joined_ns : {3 * kSecond, 60 * kSecond}) {
    TestTrace writer, reader(joined_ns);
    SendAll(1, 3, &writer);
    for (int seq = 2; seq <= 3; ++seq) {
      reader.Receive("/a", seq, joined_ns + seq * kMs);
    }
    writer.Send("/a", 4, joined_ns + kSecond);
    reader.Receive("/a", 4, joined_ns + kSecond + kMs);
    const Channel channel = ReportOnAll({writer, reader}).channels(0);
    EXPECT_EQ(channel.history(), 2);
    EXPECT_EQ(channel.received(), 3);
    EXPECT_EQ(channel.unpaired() + channel.lost(), 0);
    EXPECT_EQ(channel.latency().max_ns(), kMs);
  }
}

TEST(History, MayBeAnIdleChannelsOnlyMessage) {
  TestTrace writer, reader(60 * kSecond);
  SendAll(1, 1, &writer);
  reader.Receive("/a", 1, 60 * kSecond + kMs).Send("/b", 1, 70 * kSecond);
  EXPECT_EQ(ReportOnAll({writer, reader}).channels(0).history(), 1);
}

TEST(History, ThatComesTwiceIsADuplicate) {
  TestTrace writer, reader(kSecond);
  SendAll(1, 1, &writer);
  reader.Receive("/a", 1, kSecond + kMs).Receive("/a", 1, 3 * kSecond);
  const Channel channel = ReportOnAll({writer, reader}).channels(0);
  EXPECT_EQ(channel.duplicates(), 1);
  EXPECT_EQ(channel.latency().count(), 0);
}

TEST(History, BeginsWhenTheReaderIsMadeIfTheTraceShowsThat) {
  TestTrace writer, reader;
  writer.Send("/a", 1, kSecond);
  reader.Receive("/a", 1, 3 * kSecond);
  EXPECT_EQ(ReportOnAll({writer, reader}).channels(0).latency().max_ns(),
            2 * kSecond);
  reader.Step(SchedPerf::RT_CREATE, "node_/a", 2900 * kMs);
  EXPECT_EQ(ReportOnAll({writer, reader}).channels(0).history(), 1);
}

TEST(History, IsNotWhatASlowReaderGetsFirst) {
  TestTrace writer, reader(2 * kSecond);
  SendAll(1, 400, &writer);
  ReceiveAll(1, 400, &reader, 2 * kSecond);
  const Channel channel = ReportOnAll({writer, reader}).channels(0);
  EXPECT_EQ(channel.history(), 0);
  EXPECT_EQ(channel.latency().count(), 400);
}

}  // namespace

}  // namespace apollo::cyber::perf
