#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_READER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_READER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "cyber/event/format/compact_trace.pb.h"
#include "cyber/tools/cyber_perf/trace/frame_finder.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

namespace apollo::cyber::perf {

// Reads the blocks of a .trace file, as docs/trace_format.md describes it. No
// other code in the analyser knows how a block holds its events. Whatever the
// file holds, time and memory are at most proportional to its size.
class CompactReader {
 public:
  // A slot in a dictionary entry, for what the caller has made of that entry.
  struct Memo {
    bool is_set = false;
    bool lacks_variant = false;
    uint32_t source = 0;
  };

  struct Subject {
    std::string name;
    uint64_t writer_id = 0;
    Memo as_channel;
    Memo as_task;
  };

  // The fields of a compact::Kind. Its subjects are all known.
  struct Kind {
    int32_t type = 0;
    int32_t id = 0;
    uint32_t subject = 0;
    int32_t processor = 0;
    int32_t state = 0;
    int32_t seq_step = 0;
    bool lists_seq_step = false;
    bool lists_stamp = false;
    bool lists_adder = false;
    bool lists_causes = false;
    bool omits_causes = false;
    bool lists_usage = false;
    std::optional<uint32_t> reader;
    std::optional<uint32_t> task;
    Memo memo;
  };

  struct Cause {
    uint32_t subject;
    uint64_t seq;
  };
  struct Work {
    uint64_t work_ns;
    uint32_t first_cause;
    uint32_t cause_count;
  };

  // One event.
  struct Row {
    Kind* kind;
    uint64_t stamp_ns;
    uint64_t seq;
    uint32_t adder_index;
    uint32_t work_index;
    uint32_t usage_index;
  };

  // A stretch of the file.
  struct Piece {
    uint64_t offset;
    // It is 0 at the end of the bytes, or of all but a cut frame.
    size_t size;
    // Otherwise the piece is a frame, and block() and rows() have its contents.
    bool is_damaged;
    // Whether bytes before this frame are missing or repeated, and no damaged
    // piece has told of that.
    bool follows_gap;
  };

  // Reading begins at `offset`, which should be where a dictionary does.
  explicit CompactReader(uint64_t offset = 0) : offset_(offset) {}

  // Returns an offset from which a reader learns the dictionary of the blocks
  // that begin at `offset` or later.
  static uint64_t DictionaryOffset(const InputFile& file, uint64_t offset);

  // Returns the first stamps of the first few blocks in `bytes`, which may
  // begin and end within a frame.
  static std::vector<int64_t> FindStamps(std::string_view bytes);

  // Reads the next piece. `bytes` begin where the previous piece ended, and
  // `reaches_end` says whether the file ends with them, at least for now.
  Piece Next(std::string_view bytes, bool reaches_end);

  // Reads pieces until `visit` returns false, or up to the size that the file
  // had when it was opened. A frame that is cut there is a damaged piece. It is
  // an error if the file cannot be read, or is of a newer version.
  absl::Status ForEachPiece(const InputFile& file,
                            const std::function<bool(const Piece&)>& visit);

  // While this is false, blocks give only their dictionary, and no rows.
  void set_wants_rows(bool wants_rows) { wants_rows_ = wants_rows; }

  // Where the next piece begins.
  uint64_t offset() const { return offset_; }

  // What these return is valid until the next piece is read.
  const compact::Block& block() const { return block_; }
  const std::vector<Row>& rows() const { return rows_; }
  Subject& subject(uint32_t index) { return subjects_[index].value; }
  // Returns the adder as a .data file has it, which it may build in `scratch`.
  std::string_view AdderOf(const Row& row, std::string* scratch) const;
  // The row's kind must list causes.
  const Work& WorkOf(const Row& row) const { return works_[row.work_index]; }
  absl::Span<const Cause> CausesOf(const Work& work) const {
    return absl::MakeSpan(causes_).subspan(work.first_cause, work.cause_count);
  }
  // The row's kind must list a usage.
  const RecordedUsage& UsageOf(const Row& row) const {
    return usages_[row.usage_index];
  }

 private:
  // An entry counts only in the dictionary that defined it, and a seq only in
  // the block that set it. So a tiny block never has to clear large tables.
  template <typename T>
  struct Entry {
    uint64_t dictionary = 0;
    T value;
  };
  struct Sequence {
    uint64_t block = 0;
    uint64_t seq = 0;
  };

  // These return false for a block that cannot be read.
  bool ReadBlock(std::string_view bytes, Piece* piece);
  bool Define();
  bool ExpandRows();
  bool ExpandWork(absl::Span<const uint64_t>* numbers);

  template <typename T>
  bool IsKnown(const std::vector<Entry<T>>& entries, uint64_t index) const {
    return index < entries.size() && entries[index].dictionary == dictionary_;
  }
  uint64_t StepSeq(uint32_t subject, int64_t step);

  FrameFinder frames_;
  uint64_t offset_;
  compact::Block block_;
  bool wants_rows_ = true;
  bool follows_damage_ = false;

  // These count the dictionaries and the blocks of events so far.
  uint64_t dictionary_ = 0;
  uint64_t blocks_ = 0;
  uint32_t dictionary_id_ = 0;
  uint64_t dictionary_offset_ = 0;
  size_t name_bytes_ = 0;
  std::vector<Entry<Subject>> subjects_;
  std::vector<Entry<Kind>> kinds_;
  std::vector<Sequence> sequences_;

  std::vector<Row> rows_;
  std::vector<Work> works_;
  std::vector<Cause> causes_;
  std::vector<RecordedUsage> usages_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_COMPACT_READER_H_
