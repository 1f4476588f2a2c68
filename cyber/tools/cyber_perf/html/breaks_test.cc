#include "cyber/tools/cyber_perf/html/breaks.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each character is the count of one step of 10 ns, and '.' is 0. So is '?',
// where the writer's seq has a gap.
Series SeriesOf(absl::string_view counts) {
  Series series;
  series.set_step_ns(10);
  for (const char count : counts) {
    series.add_count(count == '.' || count == '?' ? 0 : count - '0');
  }
  return series;
}

std::vector<std::string> BreaksOf(absl::string_view sent,
                                  absl::string_view received,
                                  absl::string_view missed = "",
                                  const SpanSet& unseen = {}) {
  Report report;
  report.set_end_ns(10 * static_cast<int64_t>(sent.size()));
  Channel channel;
  channel.mutable_latency()->set_count(1);
  *channel.mutable_messages_over_time() = SeriesOf(sent);
  *channel.mutable_latency_over_time() = SeriesOf(received);
  channel.set_sent(1);
  channel.mutable_silence();
  for (const char step : sent) {
    channel.mutable_messages_over_time()->add_rate_hz(step == '?' ? -1 : 1);
  }
  if (!missed.empty()) {
    *channel.mutable_missed_over_time() = SeriesOf(missed);
  }
  std::vector<std::string> texts;
  for (const Break& found : EmptyBreaks(report, channel, unseen)) {
    texts.push_back(absl::StrCat(found.span.begin_ns, "-", found.span.end_ns,
                                 " ", found.text));
  }
  return texts;
}

TEST(Breaks, SparseAndBurstyChannelsHaveNone) {
  for (const char* counts :
       {"1....1...1....1....1...", "9.......9......9.......9", "11111.1111111",
        "......1"}) {
    EXPECT_THAT(BreaksOf(counts, counts), IsEmpty()) << counts;
  }
}

TEST(Breaks, SayWhetherAnythingWasSent) {
  EXPECT_THAT(BreaksOf("999999.999999999", "999999.999999..9"),
              ElementsAre("60-70 nothing sent", "130-150 nothing received"));
  EXPECT_THAT(BreaksOf("1.1.1..............", "1.1.1.............."),
              ElementsAre("50-190 nothing sent"));
}

TEST(Breaks, OneLostMessageIsEnough) {
  EXPECT_THAT(BreaksOf("1.1.1.1", "1.1...1", "....1.."),
              ElementsAre("30-60 all lost"));
}

TEST(Breaks, LossesAtTheStartAreOneToo) {
  EXPECT_THAT(BreaksOf(".99999", "....99", "..99.."),
              ElementsAre("20-40 all lost"));
  EXPECT_THAT(BreaksOf("999", "...", "999"), ElementsAre("0-30 all lost"));
}

TEST(Breaks, SendsThatWereNotRecordedAreNotCalledSilent) {
  EXPECT_THAT(BreaksOf("999999???99999", "999999...99999"),
              ElementsAre("60-90 no message in the trace"));
}

TEST(Breaks, MessagesBeyondTheHorizonAreNotCalledLost) {
  TestTrace writer;
  TestTrace reader;
  for (int seq = 1; seq <= 30; ++seq) {
    writer.Send("/a", seq, seq * 10 * kSecond);
    reader.Receive("/a", seq,
                   seq * 10 * kSecond + (seq == 15 ? 7 * kSecond : kMs));
  }
  AnalysisOptions options;
  options.detailed = true;
  const Report report = ReportOnAll({writer, reader}, options);
  const std::vector<Break> breaks = EmptyBreaks(report, report.channels(0), {});
  ASSERT_EQ(breaks.size(), 1U);
  EXPECT_EQ(breaks[0].text, "lost, or later than the horizon");
}

TEST(Breaks, ATaskMayRestBetweenLongRunsButNotForSeveralPeriods) {
  TestTrace trace;
  for (int64_t second = 0; second < 30; ++second) {
    if (second < 20 || second >= 25) {
      trace.Run("t", second * kSecond, second * kSecond + 300 * kMs,
                TaskState::READY);
    }
  }
  AnalysisOptions options;
  options.detailed = true;
  options.max_steps = 2000;
  const Report report = ReportOn(trace, options);
  const std::vector<Break> breaks = EmptyBreaks(report, report.tasks(0), {});
  ASSERT_EQ(breaks.size(), 1U);
  EXPECT_EQ(breaks[0].span.begin_ns - kTestEpochNs, 19'300 * kMs);
  EXPECT_EQ(breaks[0].span.end_ns - kTestEpochNs, 25 * kSecond);
}

TEST(Breaks, WhatIsUnseenIsNotCalledSilent) {
  EXPECT_THAT(
      BreaksOf("9999.....9999", "9999.....9999", "", SpanSet({{35, 65}})),
      ElementsAre("70-90 nothing sent"));
}

}  // namespace

}  // namespace apollo::cyber::perf
