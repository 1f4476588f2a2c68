#include "cyber/tools/cyber_perf/figures/loss_count.h"

#include <algorithm>
#include <utility>

namespace apollo::cyber::perf {

void SeqRanges::Add(Range range) {
  constexpr size_t kMaxRanges = 1000;
  const auto length = static_cast<int64_t>(range.last - range.first + 1);
  count_ += length;
  if (!ranges_.empty() && range.first != 0 &&
      ranges_.back().last == range.first - 1) {
    ranges_.back().last = range.last;
  } else if (ranges_.size() < kMaxRanges) {
    ranges_.push_back(range);
  } else {
    forgotten_ += length;
  }
}

void SeqRanges::Add(const SeqRanges& other) {
  for (const Range& range : other.ranges_) {
    Add(range);
  }
  count_ += other.forgotten_;
  forgotten_ += other.forgotten_;
}

int64_t SeqRanges::MostInCommon(const SeqRanges& other) const {
  int64_t common = forgotten_ + other.forgotten_;
  for (const Range& ours : ranges_) {
    for (const Range& theirs : other.ranges_) {
      const uint64_t first = std::max(ours.first, theirs.first);
      const uint64_t last = std::min(ours.last, theirs.last);
      common += first <= last ? static_cast<int64_t>(last - first + 1) : 0;
    }
  }
  return std::min({common, count_, other.count_});
}

void LossCount::AddMiss(uint64_t seq, fact::Miss::Outcome outcome) {
  if (outcome == fact::Miss::kMaybeLost) {
    ++maybe_lost_;
  } else {
    (outcome == fact::Miss::kLost ? lost_ : undecided_).Add(seq);
  }
}

LossCount::Totals LossCount::totals() const {
  // A message that looks lost may be an unpaired receipt of the same seq, which
  // came after the horizon.
  const int64_t late = lost_.MostInCommon(unpaired_);
  return {lost_.count() - late, maybe_lost_ + late, counted_unpaired_, late};
}

void LossCount::ResetTotals() {
  lost_ = {};
  unpaired_ = {};
  maybe_lost_ = counted_unpaired_ = 0;
}

}  // namespace apollo::cyber::perf
