#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_WRITER_SEQUENCES_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_WRITER_SEQUENCES_H_

#include <cstdint>
#include <vector>

namespace apollo::cyber::perf {

// Sorts the sends of a channel into writers, by their seq alone, to find the
// numbers that a writer skipped: sends that were made but not recorded.
class WriterSequences {
 public:
  // Returns false if the send's writer skipped numbers just before it. They are
  // added to `skipped` only if `counted`.
  bool Add(int process, uint64_t seq, bool counted) {
    for (Writer& writer : writers_) {
      if (writer.last_seq + 1 == seq && writer.process == process) {
        writer.last_seq = seq;
        writer.last_turn = ++turn_;
        return true;
      }
    }
    return AddIrregular(process, seq, counted);
  }

  // Those that have begun, restarts included.
  int64_t writers() const { return writers_begun_; }
  int64_t skipped() const { return skipped_; }

  void ResetSkipped();

 private:
  struct Writer {
    int process;
    uint64_t last_seq;
    uint64_t last_turn;
  };

  // Skipped numbers, of which `missing` have not turned up since.
  struct Hole {
    int process;
    uint64_t first_seq;
    uint64_t last_seq;
    int64_t missing;
  };

  bool AddIrregular(int process, uint64_t seq, bool counted);
  void Begin(int process, uint64_t seq);

  std::vector<Writer> writers_;
  // The most recent only.
  std::vector<Hole> holes_;
  uint64_t turn_ = 0;
  int64_t writers_begun_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_WRITER_SEQUENCES_H_
