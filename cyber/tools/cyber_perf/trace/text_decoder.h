#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/file_tally.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// Turns the bytes of a .data file into events on the timeline. Only this class
// and its line parser know Cyber RT's text format. All bytes that it is given
// must lie in a Block.
class TextDecoder {
 public:
  // These fill in the stamps of `file` from its first and its last bytes. It is
  // an error if `head` is not the beginning of a trace.
  static absl::Status FindFirstStamps(absl::string_view head, TraceFile* file);
  static void FindLastStamp(absl::string_view tail, TraceFile* file);

  // Decoding begins at `offset`. Unless that is 0, the line that it lies in is
  // skipped. The other arguments must outlive the decoder.
  TextDecoder(const TraceFile& file, uint64_t offset, int process,
              SourceTable* sources, FileTally* tally);

  // Appends the events in `block`, which must hold kMaxLineBytes unless the
  // file ends first. Returns how many bytes it used; the next block begins
  // after them. Damage is counted in the tally, and only a passed limit is an
  // error.
  absl::StatusOr<size_t> Decode(absl::string_view block,
                                std::vector<Event>* events);

  // Notes in the tally how the file ends.
  void Finish();

 private:
  absl::Status DecodeLines(std::string_view lines, std::vector<Event>* events);
  void CountEvent(const Event& event);
  void CountBadLine(int64_t line);
  absl::Status AtThisLine(const absl::Status& error) const;

  const TraceFile& file_;
  const int process_;
  SourceTable& sources_;
  FileTally& tally_;
  ShiftTracker shifts_;

  int64_t line_ = 0;
  // The offset that the next line had as it was written, before an editor added
  // carriage returns or blank lines. The .meta file's clock steps refer to it.
  uint64_t written_offset_;
  int64_t previous_ns_ = 0;

  bool follows_bad_line_ = false;
  bool at_start_;
  bool past_opening_stamp_;
  // A later stamp alone on a line closes the file. If anything follows, it was
  // a bad line instead.
  int64_t closing_line_ = 0;
  // Whether the next block begins in the middle of a line.
  bool within_line_;
  // Whether the previous block ended in the middle of a line.
  bool has_partial_line_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_DECODER_H_
