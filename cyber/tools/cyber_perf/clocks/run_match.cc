#include "cyber/tools/cyber_perf/clocks/run_match.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kFewestCrossings = 6;
// Chance seldom leads by this many standard deviations.
constexpr double kClearLead = 4;

bool LeadsClearly(int64_t ahead, int64_t behind) {
  return static_cast<double>(ahead - behind) >
         kClearLead * std::sqrt(static_cast<double>(ahead + behind));
}

// Each of `intervals` is from one message to the next, at both of their ends.
RhythmTest TestRhythm(std::vector<Crossing> intervals) {
  RhythmTest test;
  if (intervals.empty()) {
    return test;
  }
  const auto median =
      intervals.begin() + static_cast<ptrdiff_t>(intervals.size() / 2);
  absl::c_nth_element(intervals, median, [](Crossing a, Crossing b) {
    return a.sent_ns < b.sent_ns;
  });
  for (const Crossing interval : intervals) {
    const int64_t by_sends_ns = std::abs(interval.apparent_delay_ns());
    const int64_t by_period_ns =
        std::abs(interval.arrived_ns - median->sent_ns);
    test.better += by_sends_ns < by_period_ns ? 1 : 0;
    test.worse += by_sends_ns > by_period_ns ? 1 : 0;
  }
  return test;
}

}  // namespace

bool RhythmTest::confirms() const { return LeadsClearly(better, worse); }
bool RhythmTest::refutes() const { return LeadsClearly(worse, better); }

std::optional<RunMatch> RunMatch::Of(SeqRun sends, SeqRun receipts) {
  if (sends.back().seq < receipts.front().seq ||
      receipts.back().seq < sends.front().seq) {
    return std::nullopt;
  }
  RunMatch match = {};
  std::vector<Crossing> intervals;
  const Passage* first = nullptr;
  const Passage* last = nullptr;
  const Passage* send = sends.begin();
  for (const Passage& receipt : receipts) {
    send = std::find_if(send, sends.end(), [&](const Passage& passage) {
      return passage.seq >= receipt.seq;
    });
    if (send == sends.end() || send->seq != receipt.seq) {
      continue;
    }
    if (last != nullptr && last->seq + 1 == receipt.seq) {
      intervals.push_back({send->stamp_ns - match.crossings.back().sent_ns,
                           receipt.stamp_ns - last->stamp_ns});
    }
    match.crossings.push_back({send->stamp_ns, receipt.stamp_ns});
    first = first != nullptr ? first : &receipt;
    last = &receipt;
  }
  if (match.crossings.size() < kFewestCrossings) {
    return std::nullopt;
  }
  match.receipts = {first, static_cast<size_t>(last - first) + 1};
  match.fastest =
      *absl::c_min_element(match.crossings, [](Crossing a, Crossing b) {
        return a.apparent_delay_ns() < b.apparent_delay_ns();
      });
  match.rhythm = TestRhythm(std::move(intervals));
  return match;
}

}  // namespace apollo::cyber::perf
