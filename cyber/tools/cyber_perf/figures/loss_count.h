#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_LOSS_COUNT_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_LOSS_COUNT_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// A collection of seqs, kept as ranges. Beyond a thousand ranges, it only
// counts.
class SeqRanges {
 public:
  void Add(uint64_t seq) { Add(Range{seq, seq}); }
  void Add(const SeqRanges& other);

  int64_t count() const { return count_; }

  // Returns the most seqs that the two can have in common.
  int64_t MostInCommon(const SeqRanges& other) const;

 private:
  struct Range {
    uint64_t first;
    uint64_t last;
  };

  void Add(Range range);

  std::vector<Range> ranges_;
  int64_t count_ = 0;
  int64_t forgotten_ = 0;
};

// Counts what one reader has lost of one channel.
class LossCount {
 public:
  struct Totals {
    int64_t lost;
    int64_t maybe_lost;
    int64_t unpaired;
    // These may have come after the horizon. They are among `maybe_lost`.
    int64_t late;
  };

  void AddMiss(uint64_t seq, fact::Miss::Outcome outcome);
  // The receipt may be of a missed message even if it does not count itself.
  void AddUnpaired(uint64_t seq, bool counts) {
    unpaired_.Add(seq);
    counted_unpaired_ += counts ? 1 : 0;
  }
  // The reader has received a later message, so it had not been leaving.
  void DecideLost() {
    if (undecided_.count() > 0) {
      lost_.Add(std::exchange(undecided_, {}));
    }
  }

  Totals totals() const;
  void ResetTotals();

 private:
  SeqRanges undecided_;
  SeqRanges lost_;
  SeqRanges unpaired_;
  int64_t maybe_lost_ = 0;
  int64_t counted_unpaired_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_LOSS_COUNT_H_
