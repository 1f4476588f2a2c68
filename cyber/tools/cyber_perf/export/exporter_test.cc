#include "cyber/tools/cyber_perf/export/exporter.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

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
  void WriteCallback(const CallbackRecord& callback) override {
    if (callback.outcome == CallbackRecord::Outcome::kSkipped) {
      skipped.push_back(callback.seq);
    }
  }
  void WriteMessage(const MessageRecord& message) override {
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
