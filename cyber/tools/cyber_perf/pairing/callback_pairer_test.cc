// What named readers did with their messages, in both formats.

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::HasSubstr;

constexpr int64_t kPeriod = 10 * kMs;

TestMessage Frame(int seq) { return {"/a", 7, static_cast<uint64_t>(seq)}; }

class Readers : public testing::TestWithParam<TraceFormat> {
 protected:
  Readers() { trace_.SetFormat(GetParam()); }

  // Seq n is dispatched at n periods.
  void Deliver(int first, int last) {
    for (int seq = first; seq <= last; ++seq) {
      trace_.Send(Frame(seq), seq * kPeriod - kUs)
          .Receive(Frame(seq), seq * kPeriod);
    }
  }

  void Call(const char* reader, int first, int last, int step = 1) {
    for (int seq = first; seq <= last; seq += step) {
      trace_.Callback(reader, Frame(seq), seq * kPeriod + kMs,
                      seq * kPeriod + 4 * kMs);
    }
  }

  Consumer Reader(const char* name, const AnalysisOptions& options = {},
                  const std::string& meta = "") {
    const TestDirectory directory;
    directory.Add("a", trace_, meta);
    report_ = ReportOn(directory, options);
    return Named(Named(report_.channels(), "/a").consumers(), name);
  }

  TestTrace trace_;
  Report report_;
};

INSTANTIATE_TEST_SUITE_P(Formats, Readers,
                         testing::Values(TraceFormat::kText,
                                         TraceFormat::kCompact));

TEST_P(Readers, EachHasItsOwnCallbacksAndSkips) {
  Deliver(1, 91);
  Call("quick", 1, 91);
  Call("slow", 1, 91, 3);
  EXPECT_EQ(Reader("quick").skipped(), 0);
  const Consumer slow = Reader("slow");
  EXPECT_EQ(slow.callbacks(), 31);
  EXPECT_EQ(slow.skipped(), 60);
  EXPECT_EQ(slow.queue_time().max_ns(), kMs);
  EXPECT_EQ(slow.callback_time().min_ns(), 3 * kMs);
  EXPECT_THAT(report_.findings(0).text(),
              HasSubstr("Reader slow skipped 60 of 91 messages (66%) on /a"));
  EXPECT_EQ(Warnings(report_), "");

  const Channel& channel = report_.channels(0);
  EXPECT_EQ(channel.lost(), 0);
  EXPECT_EQ(channel.received(), 91);
  EXPECT_EQ(channel.latency().max_ns(), kMs + kUs);
}

TEST_P(Readers, WhatCameBeforeItOrStillWaitsIsNotSkipped) {
  Deliver(1, 20);
  Call("r", 5, 17);
  EXPECT_EQ(Reader("r").skipped(), 0);
}

TEST_P(Readers, ItReadsFromWhenItsTaskIsCreated) {
  Deliver(1, 20);
  trace_.Step(SchedPerf::RT_CREATE, "r", 2 * kPeriod + kMs);
  Call("r", 5, 20);
  EXPECT_EQ(Reader("r").skipped(), 2);
}

TEST_P(Readers, OneThatIsMadeAgainSkippedNothingInBetween) {
  Deliver(1, 20);
  trace_.Step(SchedPerf::RT_CREATE, "r", 0)
      .Step(SchedPerf::RT_CREATE, "r", 15 * kPeriod - kMs);
  Call("r", 1, 5);
  Call("r", 15, 20);
  EXPECT_EQ(Reader("r").skipped(), 0);
}

TEST_P(Readers, TakingTwoMessagesInTheOtherOrderSkipsNeither) {
  Deliver(1, 4);
  int64_t now_ns = 5 * kPeriod;
  for (const int seq : {1, 3, 2, 4}) {
    trace_.Callback("r", Frame(seq), now_ns, now_ns + kUs);
    now_ns += kMs;
  }
  const Consumer reader = Reader("r");
  EXPECT_EQ(reader.skipped(), 0);
  EXPECT_EQ(reader.queue_time().count(), 4);
}

TEST_P(Readers, AWaitBeyondTheHorizonIsTimed) {
  Deliver(1, 3000);
  Call("r", 1, 1);
  trace_.Callback("r", Frame(2), 2502 * kPeriod, 2503 * kPeriod);
  EXPECT_EQ(Reader("r").queue_time().max_ns(), 25 * kSecond);
}

TEST_P(Readers, AHugeBacklogIsCountedExactlyAlsoInARange) {
  Deliver(1, 30'000);
  Call("r", 1, 30'000, 29'999);
  EXPECT_EQ(Reader("r").skipped(), 29'998);
  AnalysisOptions options;
  options.from = TimeBound{1001 * kPeriod};
  options.to = TimeBound{2000 * kPeriod};
  EXPECT_EQ(Reader("r", options).skipped(), 1000);
}

TEST_P(Readers, OneThatStopsIsAStall) {
  Deliver(1, 500);
  Call("r", 1, 100);
  const Consumer reader = Reader("r");
  EXPECT_EQ(reader.skipped(), 0);
  EXPECT_EQ(reader.stall().at_ns(), kTestEpochNs + 101 * kPeriod);
  EXPECT_THAT(Warnings(report_), HasSubstr("stopped getting callbacks in r"));
}

TEST_P(Readers, ACallbackThatMayHaveBeenDroppedIsNoSkip) {
  Deliver(1, 20);
  Call("r", 1, 9);
  Call("r", 11, 15);
  Call("r", 17, 20);
  const Consumer reader =
      Reader("r", {},
             absl::StrCat(
                 "dropped: 3 drops { begin_ns: ", TestStamp(10 * kPeriod + kUs),
                 " end_ns: ", TestStamp(10 * kPeriod + 5 * kMs), "}"));
  EXPECT_EQ(reader.maybe_skipped(), 1);
  EXPECT_EQ(reader.skipped(), 1);
  EXPECT_GT(reader.unseen().share(), 0);
}

TEST_P(Readers, ASlowSecondParseIsNeitherASkipNorADuplicate) {
  Deliver(1, 20);
  for (int seq = 1; seq <= 20; ++seq) {
    const int64_t again_ns = seq * kPeriod + 5 * kMs;
    trace_.Stage(TransPerf::MESSAGE_ARRIVE, "/a", seq, seq * kPeriod - 1)
        .Stage(TransPerf::DESERIALIZE, "/a", seq, seq * kPeriod - 1)
        .Stage(TransPerf::DESERIALIZE, "/a", seq, again_ns)
        .Receive(Frame(seq), again_ns)
        .Callback("raw", Frame(seq), again_ns + kUs, again_ns + 2 * kUs);
  }
  Call("typed", 1, 20);
  EXPECT_EQ(Reader("typed").maybe_skipped(), 0);
  EXPECT_EQ(report_.channels(0).skipped(), 0);
  EXPECT_EQ(report_.channels(0).duplicates(), 0);
}

TEST_P(Readers, AnotherWritersMessageWithTheSameSeqCanBeSkipped) {
  Deliver(1, 20);
  for (uint64_t seq = 1; seq <= 20; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * kPeriod + 5 * kMs;
    trace_.Send({"/a", 8, seq}, at_ns).Receive({"/a", 8, seq}, at_ns + kUs);
  }
  Call("r", 1, 20);
  EXPECT_EQ(Reader("r").skipped(), 19);
}

TEST_P(Readers, EachTakesTheMessagesOfOneSeqInOrder) {
  Deliver(1, 20);
  for (int seq = 1; seq <= 20; ++seq) {
    const TestMessage twin = {"/a", 8, static_cast<uint64_t>(seq)};
    const int64_t at_ns = seq * kPeriod;
    trace_.Send(twin, at_ns + kUs).Receive(twin, at_ns + 2 * kUs);
    trace_.Callback("quick", Frame(seq), at_ns + kMs, at_ns + kMs)
        .Callback("quick", twin, at_ns + 2 * kMs, at_ns + 2 * kMs)
        .Callback("slow", Frame(seq), at_ns + 3 * kMs, at_ns + 3 * kMs)
        .Callback("slow", twin, at_ns + 4 * kMs, at_ns + 4 * kMs);
  }
  EXPECT_EQ(Reader("slow").skipped(), 0);
  EXPECT_EQ(report_.channels(0).latency().min_ns(), 3 * kMs + kUs);
}

TEST_P(Readers, ASecondTypeThatIsOnlyNotifiedIsNoDuplicate) {
  Deliver(1, 20);
  for (int seq = 1; seq <= 20; ++seq) {
    trace_.Stage(TransPerf::NOTIFY, "/a", seq, seq * kPeriod + kUs)
        .Stage(TransPerf::NOTIFY, "/a", seq, seq * kPeriod + 5 * kMs);
  }
  Call("r", 1, 20);
  EXPECT_EQ(Reader("r").skipped(), 0);
  EXPECT_EQ(report_.channels(0).duplicates(), 0);
}

TEST_P(Readers, OnlyIdsShowWhichOfTwoMessagesASkippingReaderTook) {
  Deliver(1, 20);
  for (uint64_t seq = 1; seq <= 20; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * kPeriod + kUs;
    trace_.Send({"/a", 8, seq}, at_ns).Receive({"/a", 8, seq}, at_ns + kUs);
  }
  Call("r", 1, 20, 3);
  EXPECT_EQ(Reader("r").callbacks(), 7);
  EXPECT_EQ(absl::StrContains(Warnings(report_), "fitted two messages"),
            GetParam() == TraceFormat::kText);
}

TEST_P(Readers, CallbacksWithoutDispatchesCannotShowSkips) {
  Call("r", 1, 9, 2);
  const Consumer reader = Reader("r");
  EXPECT_EQ(reader.callbacks(), 5);
  EXPECT_EQ(reader.unseen().share(), 1);
}

TEST(WriterIds, TellApartMessagesThatOvertakeWithOneSeq) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact);
  for (uint64_t seq = 1; seq <= 20; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * kPeriod;
    trace.Send({"/a", 1, seq}, at_ns)
        .Send({"/a", 2, seq}, at_ns + kMs)
        .Receive({"/a", 2, seq}, at_ns + 2 * kMs)
        .Receive({"/a", 1, seq}, at_ns + 5 * kMs)
        .Callback("r", {"/a", 1, seq}, at_ns + 6 * kMs, at_ns + 7 * kMs);
  }
  const Channel channel = ReportOn(trace).channels(0);
  EXPECT_EQ(channel.writers(), 2);
  EXPECT_EQ(channel.close_calls(), 0);
  EXPECT_EQ(channel.latency().min_ns(), kMs);
  EXPECT_EQ(channel.latency().max_ns(), 6 * kMs);
  EXPECT_EQ(channel.consumers(0).queue_time().max_ns(), kMs);
  EXPECT_EQ(channel.skipped(), 19);
}

}  // namespace
}  // namespace apollo::cyber::perf
