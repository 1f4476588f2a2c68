#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Finds the numbers that a channel's writers skipped, which are sends that were
// made but not recorded. Where writers have no ids, it tells them apart by
// their seqs alone.
class SeqGaps {
 public:
  struct Place {
    // This counts the writers from 0, in the order in which they began.
    int64_t writer;
    // It is false if the writer skipped numbers just before this send.
    bool follows_on;
  };

  // Skipped numbers are added to skipped() only if `counts`.
  Place Add(int process, MessageKey message, bool counts) {
    const Origin origin = {process, message.writer};
    const uint64_t seq = message.seq;
    Writer* found = nullptr;
    for (Writer& writer : writers_) {
      if (writer.last_seq + 1 == seq && writer.origin == origin &&
          (found == nullptr || IsItsTurn(writer, *found))) {
        found = &writer;
      }
    }
    if (found == nullptr) {
      return AddIrregular(origin, seq, counts);
    }
    found->last_seq = seq;
    found->last_use = ++uses_;
    return {found->number, true};
  }

  // A writer that restarts counts again.
  int64_t writers() const { return writers_begun_; }
  int64_t skipped() const { return skipped_; }

  void ResetSkipped();

 private:
  // A process, and a writer id if there is one.
  using Origin = std::pair<int, WriterId>;

  struct Writer {
    Origin origin;
    uint64_t last_seq;
    // The writer that has been idle longest is the first to be forgotten.
    uint64_t last_use;
    int64_t number;
  };

  // Skipped numbers, of which `missing` have not turned up since.
  struct Hole {
    Origin origin;
    uint64_t first_seq;
    uint64_t last_seq;
    int64_t missing;
    int64_t writer;
  };

  // Of two writers at one seq, the one that has waited longer is next, unless
  // it has been idle for too long to be in lockstep.
  bool IsItsTurn(const Writer& writer, const Writer& other) const {
    const bool is_idle =
        uses_ - std::min(writer.last_use, other.last_use) > 2 * writers_.size();
    return (writer.last_use < other.last_use) != is_idle;
  }

  Place AddIrregular(Origin origin, uint64_t seq, bool counts);
  Place Begin(Origin origin, uint64_t seq);

  std::vector<Writer> writers_;
  // Only the most recent are kept.
  std::vector<Hole> holes_;
  uint64_t uses_ = 0;
  int64_t writers_begun_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
