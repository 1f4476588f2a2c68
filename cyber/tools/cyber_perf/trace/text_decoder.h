#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/decoder.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/ledger.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// The decoder of .data files. Only this class and its line parser read Cyber
// RT's text format. All bytes that it is given must lie in a Block.
class TextDecoder : public Decoder {
 public:
  // These fill in the stamps of `file` from its first and its last bytes. It is
  // an error if `head` is not the beginning of a trace.
  static absl::Status FindFirstStamps(absl::string_view head, TraceFile* file);
  static void FindLastStamp(absl::string_view tail, TraceFile* file);
  // Returns the stamps of the events in `bytes`, which may begin and end within
  // a line.
  static std::vector<int64_t> FindStamps(absl::string_view bytes);

  // Decoding begins at `offset`. Unless that is 0, the line that it lies in is
  // skipped. The ledger must outlive the decoder.
  TextDecoder(uint64_t offset, Ledger* ledger)
      : ledger_(*ledger),
        written_offset_(offset),
        at_start_(offset == 0 && ledger->line() == 0),
        within_line_(offset > 0) {}

  size_t usual_read_bytes() const override { return kTextReadBytes; }
  size_t max_read_bytes() const override { return kMaxLineBytes; }
  absl::StatusOr<size_t> Decode(const Block& block,
                                std::vector<Event>* events) override;
  void Finish() override { ledger_.Finish(has_partial_line_ || within_line_); }

 private:
  absl::Status DecodeLines(std::string_view lines, std::vector<Event>* events);
  // DecodeLines() leaves to this all but the usual line with a known name. It
  // fills in the last of `events`, or removes that.
  absl::Status DecodeAnyLine(std::string_view line, std::vector<Event>* events);
  absl::Status FindSource(std::string_view name, std::string_view adder,
                          Event* event);
  // Changes the event's source to that of the reader in `adder`, if any.
  void AddReader(std::string_view adder, Event* event);
  int64_t OnTimeline(int64_t stamp_ns) {
    return ledger_.OnTimeline(stamp_ns, ledger_.ShiftAt(written_offset_));
  }

  Ledger& ledger_;

  // The offset that the next line had as it was written, before an editor added
  // carriage returns or blank lines. The .meta file's clock steps refer to it.
  uint64_t written_offset_;

  bool at_start_;
  // Whether the next block begins in the middle of a line.
  bool within_line_;
  // Whether the previous block ended in the middle of a line.
  bool has_partial_line_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_
