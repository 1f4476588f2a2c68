#include "cyber/tools/cyber_perf/trace/piped_trace.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "cyber/event/format/compact_frame.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/compact_reader.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/unpacker.h"

namespace apollo::cyber::perf {

namespace {

// In one file, only the first line and the last are bare stamps. If a process
// left half a line, the next file's opening stamp is at the end of that.
bool EndsInBareStamp(absl::string_view line) {
  constexpr size_t kStampDigits = 19;
  constexpr int kFewestTabsOfAnEvent = 4;
  return line.find('\t') == absl::string_view::npos
             ? absl::c_all_of(line, absl::ascii_isdigit)
             : line.size() > kStampDigits &&
                   absl::c_all_of(line.substr(line.size() - kStampDigits),
                                  absl::ascii_isdigit) &&
                   absl::c_count(line, '\t') < kFewestTabsOfAnEvent;
}

bool HasSeveralTextFiles(const InputFile& input) {
  Block block(kMaxLineBytes);
  int64_t lines = 0;
  bool has_ended = false;
  for (uint64_t offset = 0; input.Read(offset, &block).ok();) {
    const absl::string_view bytes = block.bytes();
    const size_t whole = bytes.rfind('\n') + 1;
    for (const absl::string_view line :
         absl::StrSplit(bytes.substr(0, whole), '\n', absl::SkipWhitespace())) {
      if (has_ended) {
        return true;
      }
      has_ended = ++lines > 1 &&
                  EndsInBareStamp(absl::StripTrailingAsciiWhitespace(line));
    }
    if (absl::StrContains(bytes, event::kFrameMarker)) {
      return true;
    }
    if (block.reaches_end()) {
      break;
    }
    offset += whole > 0 ? whole : bytes.size();
  }
  return false;
}

bool HasSeveralCompactFiles(const InputFile& input) {
  CompactReader reader;
  bool has_ended = false;
  bool has_more = false;
  const auto visit = [&](const CompactReader::Piece& piece) {
    const bool is_block = !piece.is_damaged;
    has_more = has_ended ||
               (is_block && piece.offset > 0 && reader.block().has_opening());
    has_ended = is_block && reader.block().has_closed_ns();
    return !has_more;
  };
  // The reading of the events will report an error.
  reader.ForEachPiece(input, visit).IgnoreError();
  return has_more;
}

}  // namespace

absl::StatusOr<TraceFile> InspectPipe(const std::string& path) {
  Unpacker::Shared().ReadPipe(path);
  const auto input = InputFile::Open(path);
  if (input.ok() && (*input)->size() == 0 && !(*input)->defect()) {
    return Error(Printable(path), ": nothing came through this pipe");
  }
  absl::StatusOr<TraceFile> file = InspectTrace(path);
  CYBER_PERF_RETURN_IF_ERROR(file.status());
  CYBER_PERF_RETURN_IF_ERROR(input.status());
  if (file->format == TraceFormat::kText ? HasSeveralTextFiles(**input)
                                         : HasSeveralCompactFiles(**input)) {
    return Error(Printable(path),
                 ": several files came through this pipe, which can carry only "
                 "one trace; name the files or their directory, compressed or "
                 "not, or give each process a pipe of its own with <(...)");
  }
  file->is_piped = true;
  return file;
}

}  // namespace apollo::cyber::perf
