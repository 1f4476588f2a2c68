#include "cyber/tools/cyber_perf/figures/channel_figures.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::HasSubstr;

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

}  // namespace

}  // namespace apollo::cyber::perf
