#include "cyber/tools/cyber_perf/export/exporter.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/export/recording_names.h"
#include "cyber/tools/cyber_perf/testing/test_car.h"
#include "cyber/tools/cyber_perf/testing/test_network.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::Pair;

using Outcome = MessageRecord::Outcome;

struct Outcomes : Exporter {
  void WriteHeader(const Report&) override {}
  void WriteRun(const RunRecord&) override {}
  void WriteBlindSpans(const Report&) override {}
  void WriteCause(const CauseRecord& cause) override {
    causes.push_back(absl::StrCat(
        cause.channel, cause.seq, " on ",
        cause.input ? absl::StrCat(cause.input->channel, cause.input->seq)
                    : "more"));
  }
  void WriteCallback(const CallbackRecord& callback) override {
    if (callback.outcome == CallbackRecord::Outcome::kSkipped) {
      skipped.push_back(callback.seq);
      skips += callback.count;
    }
  }
  void WriteMessage(const MessageRecord& message) override {
    losses += message.outcome == Outcome::kLost ? message.count : 0;
    by_seq.emplace(message.seq, message.outcome);
    timed += message.latency_ns ? 1 : 0;
    const std::string name = absl::StrCat(message.channel, message.seq);
    for (const uint64_t cause : message.causing) {
      arrows[cause].insert(0, name);
    }
    for (const uint64_t cause : message.caused_by) {
      absl::StrAppend(&arrows[cause], " to ", name);
    }
  }

  std::multimap<uint64_t, Outcome> by_seq;
  std::vector<uint64_t> skipped;
  std::map<uint64_t, std::string> arrows;
  std::vector<std::string> causes;
  int64_t skips = 0;
  int64_t losses = 0;
  int timed = 0;
};

TEST(Exporter, WritesSkipsAndJoinsEachCauseToItsEffect) {
  TestCar car;
  car.frames = 3;
  car.skipped_frame = 2;
  Outcomes outcomes;
  AnalysisOptions options;
  options.observer = &outcomes;
  ReportOnAll(car.Traces(), options);
  EXPECT_THAT(outcomes.skipped, ElementsAre(2));
  ASSERT_EQ(outcomes.arrows.size(), 2U + 15U);
  EXPECT_EQ(outcomes.arrows[1], "/lidar1 to /plan1");
  EXPECT_EQ(outcomes.arrows[11], "/plan1 to /cmd10");
  EXPECT_EQ(outcomes.arrows[12], "/lidar3 to /plan2");
}

TEST(Exporter, NamesEachCauseAndSaysWhenSomeAreOmitted) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact)
      .Send({"/out", 1, 1}, kMs, {{{"/a", 2, 7}, {"/b", 3, 8}}})
      .Send({"/out", 1, 2}, 2 * kMs, {{{"/a", 2, 9}}, "", 0, true});
  Outcomes outcomes;
  AnalysisOptions options;
  options.observer = &outcomes;
  ReportOn(trace, options);
  EXPECT_THAT(outcomes.causes, ElementsAre("/out1 on /a7", "/out1 on /b8",
                                           "/out2 on more", "/out2 on /a9"));
}

TEST(Exporter, CountsEverySkipOfAVeryLongSeries) {
  constexpr int kMessages = 20'000;
  TestTrace trace;
  for (uint64_t seq = 1; seq <= kMessages; ++seq) {
    const auto at_ns = static_cast<int64_t>(seq) * kMs;
    trace.Receive({"/a", 0, seq}, at_ns);
    if (seq == 1 || seq == kMessages) {
      trace.Callback("r", {"/a", 0, seq}, at_ns + kUs, at_ns + 2 * kUs);
    }
  }
  Outcomes outcomes;
  AnalysisOptions options;
  options.observer = &outcomes;
  ReportOn(trace, options);
  EXPECT_EQ(outcomes.skips, kMessages - 2);
  EXPECT_LT(outcomes.skipped.size(), kMessages - 2U);
}

TEST(Exporter, CountsALossThatOutlastsTheHorizonOnceTheReaderIsBack) {
  for (const bool is_back : {true, false}) {
    TestTrace writer, reader;
    SendAll(1, 2000, &writer);
    ReceiveAll(1, 100, &reader);
    if (is_back) {
      ReceiveAll(1901, 2000, &reader);
    } else {
      reader.Close(kSecond + 2 * kMs);
    }
    Outcomes outcomes;
    AnalysisOptions options;
    options.observer = &outcomes;
    const Report report = ReportOnAll({writer, reader}, options);
    EXPECT_EQ(outcomes.losses, is_back ? 1800 : 0);
    EXPECT_EQ(outcomes.losses, report.channels(0).lost());
  }
}

TEST(Exporter, GivesNoLatencyBetweenClocksThatWereOnlyLinedUp) {
  TestNetwork network;
  const TimeSpan life = {0, 5 * kSecond};
  const int main = network.AddProcess({"main"}, life);
  const int orin = network.AddProcess({"orin", Drifting(-kSecond, 0)}, life);
  network.AddChannel({"/out", main, orin});
  network.AddChannel({"/inside", orin, orin});
  const TestDirectory directory;
  network.Write(directory, TraceFormat::kText);
  Outcomes outcomes;
  AnalysisOptions options;
  options.observer = &outcomes;
  ReportOn(directory, options);
  EXPECT_EQ(outcomes.by_seq.size(), network.delivered());
  EXPECT_EQ(outcomes.timed, network.delivered() / 2);
}

TEST(Exporter, NamesARecordingAlikeHoweverItsClocksAreCorrected) {
  for (const int64_t offset_ns : {-36'500 * kMs, 36'500 * kMs}) {
    TestNetwork network;
    const int main = network.AddProcess({"main"}, {kMs, 5 * kSecond});
    network.Connect(main, network.AddProcess({"orin", Drifting(offset_ns, 50)},
                                             {0, 5 * kSecond}));
    const TestDirectory directory;
    network.Write(directory, TraceFormat::kText);
    const auto names = NameRecordings(ReportOn(directory));
    ASSERT_EQ(names.size(), 1);
    for (const GivenOffsets::Host& host :
         {GivenOffsets::Host{"orin", offset_ns - 5 * kMs}, {"orin", 0}}) {
      AnalysisOptions options;
      options.clock_offsets.hosts = {host};
      EXPECT_EQ(NameRecordings(ReportOn(directory, options)), names);
    }
  }
}

TEST(Exporter, EachMessageIsWrittenOnceWithItsOutcome) {
  TestTrace trace;
  SendAll(1, 5, &trace);
  for (const int seq : {2, 4, 9}) {
    ReceiveAll(seq, seq, &trace);
  }
  Outcomes outcomes;
  AnalysisOptions options;
  options.observer = &outcomes;
  ReportOn(trace, options);
  EXPECT_THAT(
      outcomes.by_seq,
      ElementsAre(Pair(1, Outcome::kUnread), Pair(2, Outcome::kDelivered),
                  Pair(3, Outcome::kLost), Pair(4, Outcome::kDelivered),
                  Pair(5, Outcome::kUnread), Pair(9, Outcome::kUnpaired)));
}

}  // namespace

}  // namespace apollo::cyber::perf
