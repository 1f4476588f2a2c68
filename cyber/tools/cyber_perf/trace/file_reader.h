#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// What the readers of all files share.
struct ReadContext {
  SourceTable sources;
  Block block{kMaxLineBytes};
  uint64_t bytes_read = 0;
  // Set when a limit is passed, after which nothing more is read.
  std::string refusal;
};

// Turns a file into events on the timeline, a block at a time, from its
// `offset` on. Keeps the file's `offset` and `tally` up to date.
class FileReader {
 public:
  FileReader(TraceFile* file, int process, ReadContext* context);

  // Appends the events of the next block. Returns false if the file has no
  // further whole line, for now.
  bool Read(std::vector<Event>* events);

  // Closes the descriptor until the next Read.
  void Rest() { input_.reset(); }

  // Accounts for the end of the file, which will grow no more.
  void Finish();

 private:
  void ReadLines(absl::string_view lines, std::vector<Event>* events);
  void AcceptStamp();
  void CountBadLine(int64_t line);
  // Catches up with the clock steps above the current line.
  void PassClockSteps();
  void Refuse(absl::string_view cause);

  TraceFile& file_;
  FileTally& tally_;
  const int process_;
  ReadContext& context_;
  std::optional<InputFile> input_;

  int64_t line_ = 0;
  // The offset that the current line had as it was written, before anyone added
  // carriage returns or blank lines.
  uint64_t written_offset_;
  size_t steps_passed_ = 0;
  uint64_t next_step_offset_ = 0;
  int64_t shift_ns_;
  int64_t previous_ns_ = 0;

  bool opened_;
  // A stamp alone on a line closes the file, unless anything follows it.
  int64_t closing_line_ = 0;
  // Whether `offset` is in the middle of a line, which cannot be read then.
  bool within_line_;
  bool partial_line_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_FILE_READER_H_
