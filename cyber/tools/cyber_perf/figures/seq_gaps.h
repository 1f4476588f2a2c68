#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_

#include <cstdint>
#include <vector>

namespace apollo::cyber::perf {

// Finds the numbers that a channel's writers skipped, which are sends that were
// made but not recorded. It tells the writers apart by their seqs alone.
class SeqGaps {
 public:
  struct Place {
    // This counts the writers from 0, in the order in which they began.
    int64_t writer;
    // It is false if the writer skipped numbers just before this send.
    bool follows_on;
  };

  // Skipped numbers are added to skipped() only if `counts`.
  Place Add(int process, uint64_t seq, bool counts) {
    Writer* found = nullptr;
    for (Writer& writer : writers_) {
      if (writer.last_seq + 1 == seq && writer.process == process &&
          (found == nullptr || IsItsTurn(writer, *found))) {
        found = &writer;
      }
    }
    if (found == nullptr) {
      return AddIrregular(process, seq, counts);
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
  struct Writer {
    int process;
    uint64_t last_seq;
    // The writer that has been idle longest is the first to be forgotten.
    uint64_t last_use;
    int64_t number;
  };

  // Skipped numbers, of which `missing` have not turned up since.
  struct Hole {
    int process;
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

  Place AddIrregular(int process, uint64_t seq, bool counts);
  Place Begin(int process, uint64_t seq);

  std::vector<Writer> writers_;
  // Only the most recent are kept.
  std::vector<Hole> holes_;
  uint64_t uses_ = 0;
  int64_t writers_begun_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
