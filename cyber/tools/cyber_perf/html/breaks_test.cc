#include "cyber/tools/cyber_perf/html/breaks.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each character is the count of one step of 10 ns, and '.' is 0.
Series SeriesOf(absl::string_view counts) {
  Series series;
  series.set_step_ns(10);
  for (const char count : counts) {
    series.add_count(count == '.' ? 0 : count - '0');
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
  *channel.mutable_missed_over_time() = SeriesOf(missed);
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

TEST(Breaks, WhatIsUnseenIsNotCalledSilent) {
  EXPECT_THAT(
      BreaksOf("9999.....9999", "9999.....9999", "", SpanSet({{35, 65}})),
      ElementsAre("70-90 nothing sent"));
}

}  // namespace

}  // namespace apollo::cyber::perf
