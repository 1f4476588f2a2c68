#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_

#include <cstdint>
#include <vector>

namespace apollo::cyber::perf {

// Finds the numbers that a channel's writers skipped, which are sends that were
// made but not recorded. It tells the writers apart by their seqs alone.
class SeqGaps {
 public:
  // Returns false if the send's writer skipped numbers just before it. They are
  // added to skipped() only if `counts`.
  bool Add(int process, uint64_t seq, bool counts) {
    for (Writer& writer : writers_) {
      if (writer.last_seq + 1 == seq && writer.process == process) {
        writer.last_seq = seq;
        writer.last_use = ++uses_;
        return true;
      }
    }
    return AddIrregular(process, seq, counts);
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
  };

  // Skipped numbers, of which `missing` have not turned up since.
  struct Hole {
    int process;
    uint64_t first_seq;
    uint64_t last_seq;
    int64_t missing;
  };

  bool AddIrregular(int process, uint64_t seq, bool counts);
  void Begin(int process, uint64_t seq);

  std::vector<Writer> writers_;
  // Only the most recent are kept.
  std::vector<Hole> holes_;
  uint64_t uses_ = 0;
  int64_t writers_begun_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SEQ_GAPS_H_
