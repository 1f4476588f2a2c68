#include "cyber/tools/cyber_perf/report/loss_ledger.h"

#include <algorithm>

namespace apollo::cyber::perf {

void SeqRuns::Add(Run run) {
  constexpr size_t kMaxRuns = 1000;
  const auto length = static_cast<int64_t>(run.last - run.first + 1);
  count_ += length;
  if (!runs_.empty() && run.first != 0 && runs_.back().last == run.first - 1) {
    runs_.back().last = run.last;
  } else if (runs_.size() < kMaxRuns) {
    runs_.push_back(run);
  } else {
    forgotten_ += length;
  }
}

void SeqRuns::Add(const SeqRuns& other) {
  for (const Run& run : other.runs_) {
    Add(run);
  }
  count_ += other.forgotten_;
  forgotten_ += other.forgotten_;
}

int64_t SeqRuns::MostInCommon(const SeqRuns& other) const {
  int64_t common = forgotten_ + other.forgotten_;
  for (const Run& ours : runs_) {
    for (const Run& theirs : other.runs_) {
      const uint64_t first = std::max(ours.first, theirs.first);
      const uint64_t last = std::min(ours.last, theirs.last);
      common += first <= last ? static_cast<int64_t>(last - first + 1) : 0;
    }
  }
  return std::min({common, count_, other.count_});
}

LossLedger::Verdict LossLedger::Judge(int64_t received_ns,
                                      const BlindSpans& blind) {
  const auto [begin_ns, end_ns] = std::minmax(last_received_ns_, received_ns);
  const bool unseen = blind.Overlap(begin_ns, end_ns);
  if (unseen) {
    maybe_lost_ += missed_.count();
  } else {
    lost_.Add(missed_);
  }
  missed_ = {};
  return unseen ? Verdict::kMaybeLost : Verdict::kLost;
}

LossLedger::Totals LossLedger::totals() const {
  // An unpaired receipt may be a "lost" message that came after the horizon.
  const int64_t late = lost_.MostInCommon(unpaired_);
  return {lost_.count() - late, maybe_lost_ + late, unpaired_.count()};
}

void LossLedger::ResetTotals() {
  lost_ = {};
  unpaired_ = {};
  maybe_lost_ = 0;
}

}  // namespace apollo::cyber::perf
