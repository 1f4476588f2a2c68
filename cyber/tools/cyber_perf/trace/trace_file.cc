#include "cyber/tools/cyber_perf/trace/trace_file.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kTailBytes = 16 << 10;

// What to tell the user about a file that begins like another format.
absl::string_view AdviceOnFormat(absl::string_view head) {
  constexpr absl::string_view kUtf16 =
      "UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8";
  constexpr std::pair<absl::string_view, absl::string_view> kFormats[] = {
      {"\x1f\x8b", "compressed; unpack it first with gunzip, or tar -xf"},
      {"\x28\xb5\x2f\xfd", "compressed; unpack it first with unzstd"},
      {"\xfd\x37zXZ", "compressed; unpack it first with unxz"},
      {"BZh", "compressed; unpack it first with bunzip2"},
      {"\x04\x22\x4d\x18", "compressed; unpack it first with unlz4"},
      {"PK\x03\x04", "compressed; unpack it first with unzip"},
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
  };
  for (const auto& [magic, advice] : kFormats) {
    if (absl::StartsWith(head, magic)) {
      return advice;
    }
  }
  constexpr size_t kTarMagicOffset = 257;
  if (head.size() > kTarMagicOffset && head.find('\0') < kTarMagicOffset &&
      absl::StartsWith(head.substr(kTarMagicOffset), "ustar")) {
    return "an archive; unpack it first with tar -xf";
  }
  return "";
}

// Calls `visit(type, stamp_ns)` for each whole line while it returns true.
template <typename Visit>
void ForEachLine(absl::string_view text, Visit visit) {
  for (size_t end; (end = text.find('\n')) != absl::string_view::npos;
       text.remove_prefix(end + 1)) {
    Event event = {};
    absl::string_view name;
    const LineType type = ParseLine(text.substr(0, end), &event, &name);
    if (type != LineType::kBlank && !visit(type, event.stamp_ns)) {
      return;
    }
  }
}

// Returns whether `head` is the beginning of a trace.
bool ReadHead(absl::string_view head, TraceFile* file) {
  bool first_line = true;
  ForEachLine(head, [&](LineType type, int64_t stamp_ns) {
    if (type == LineType::kEvent || (type == LineType::kStamp && first_line)) {
      file->opening_ns = file->has_stamps ? file->opening_ns : stamp_ns;
      file->first_event_ns = file->last_ns = stamp_ns;
      file->has_stamps = true;
    }
    first_line = false;
    return type != LineType::kEvent;
  });
  const bool cut_opening =
      head.size() <= 20 &&
      head.find_first_not_of("0123456789\r") == absl::string_view::npos;
  return file->has_stamps || cut_opening;
}

void ReadTail(InputFile* input, TraceFile* file) {
  Block block(kTailBytes);
  const uint64_t offset =
      file->size - std::min<uint64_t>(file->size, kTailBytes);
  const absl::string_view tail = input->Read(offset, &block);
  // The first line is the head's, or only the end of one.
  ForEachLine(tail.substr(tail.find('\n') + 1),
              [&](LineType type, int64_t stamp_ns) {
                if (type == LineType::kEvent) {
                  file->last_ns = stamp_ns;
                }
                return true;
              });
}

// Returns what is wrong, or nothing.
std::string Inspect(TraceFile* file) {
  InputFile input(file->path);
  Block block(std::min<uint64_t>(input.size(), kMaxLineBytes));
  const absl::string_view head = WithoutByteOrderMark(input.Read(0, &block));
  if (!input.problem().empty()) {
    return input.problem();
  }
  if (head.find_first_not_of(" \t\r\n") == absl::string_view::npos) {
    return "empty; its process ended before it wrote anything, so record again";
  }
  if (const absl::string_view advice = AdviceOnFormat(head); !advice.empty()) {
    return std::string(advice);
  }
  if (!ReadHead(head, file)) {
    return "not a trace; give the cyber_perf_*.data files, as Cyber RT wrote "
           "them, or their directory";
  }
  file->size = input.size();
  ReadTail(&input, file);
  file->meta = ReadMeta(file->path, &file->meta_problem);
  return "";
}

}  // namespace

std::optional<TraceFile> InspectTrace(const std::string& path,
                                      std::string* problem) {
  TraceFile file;
  file.path = path;
  if (const std::string cause = Inspect(&file); !cause.empty()) {
    *problem = absl::StrCat(Printable(path), ": ", cause);
    return std::nullopt;
  }
  return file;
}

}  // namespace apollo::cyber::perf
