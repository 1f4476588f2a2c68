#include "cyber/tools/cyber_perf/export/exporter.h"

#include <cstdint>
#include <map>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::Pair;

using Outcome = MessageRecord::Outcome;

struct Outcomes : Exporter {
  void WriteHeader(const Report&) override {}
  void WriteRun(const RunRecord&) override {}
  void WriteMessage(const MessageRecord& message) override {
    by_seq.emplace(message.seq, message.outcome);
  }

  std::multimap<uint64_t, Outcome> by_seq;
};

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
