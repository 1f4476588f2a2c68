#include "cyber/tools/cyber_perf/trace/trace_file.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "cyber/event/format/compact_frame.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/compact_decoder.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/text_decoder.h"

namespace apollo::cyber::perf {

namespace {

// Tells the user what to do with a file that begins like another format.
absl::Status RefuseOtherFormats(absl::string_view head) {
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
      return Error(advice);
    }
  }
  constexpr size_t kTarMagicOffset = 257;
  if (head.size() > kTarMagicOffset && head.find('\0') < kTarMagicOffset &&
      absl::StartsWith(head.substr(kTarMagicOffset), "ustar")) {
    return Error("an archive; unpack it first with tar -xf");
  }
  return absl::OkStatus();
}

absl::Status ReadEnds(TraceFile* file) {
  const auto opened = InputFile::Open(file->path);
  CYBER_PERF_RETURN_IF_ERROR(opened.status());
  const InputFile& input = **opened;
  file->size = input.size();

  Block block(std::min<uint64_t>(file->size, kMaxLineBytes));
  CYBER_PERF_RETURN_IF_ERROR(input.Read(0, &block));
  const absl::string_view head = WithoutByteOrderMark(block.bytes());
  CYBER_PERF_RETURN_IF_ERROR(RefuseOtherFormats(head));
  file->format = FormatOf(file->path, block.bytes());
  if (file->format == TraceFormat::kCompact) {
    return CompactDecoder::FindStamps(input, file);
  }
  CYBER_PERF_RETURN_IF_ERROR(TextDecoder::FindFirstStamps(head, file));

  Block tail(kTailBytes);
  // If the end is unreadable, the reading of the whole file will report that.
  input.Read(file->size - std::min<uint64_t>(file->size, kTailBytes), &tail)
      .IgnoreError();
  TextDecoder::FindLastStamp(tail.bytes(), file);
  return absl::OkStatus();
}

}  // namespace

const char* ExtensionOf(TraceFormat format) {
  return event::FileFormat::Of(format).extension;
}

std::optional<std::string> TraceStem(absl::string_view path) {
  if (absl::ConsumeSuffix(&path, ExtensionOf(TraceFormat::kText)) ||
      absl::ConsumeSuffix(&path, ExtensionOf(TraceFormat::kCompact))) {
    return std::string{path};
  }
  return std::nullopt;
}

TraceFormat FormatOf(absl::string_view path, absl::string_view head) {
  const absl::string_view marker = event::kFrameMarker;
  const bool begins_with_frame =
      !head.empty() && absl::StartsWith(marker, head.substr(0, marker.size()));
  // The name counts only if the beginning is damaged.
  const bool has_later_frame =
      absl::EndsWith(path, ExtensionOf(TraceFormat::kCompact)) &&
      absl::StrContains(head, marker);
  return begins_with_frame || has_later_frame ? TraceFormat::kCompact
                                              : TraceFormat::kText;
}

std::string TraceFile::meta_path() const {
  const std::optional<std::string> stem = TraceStem(path);
  return stem ? *stem + ".meta" : "";
}

void TraceFile::LoadMeta() {
  meta_status = absl::OkStatus();
  if (access(meta_path().c_str(), F_OK) == 0) {
    absl::StatusOr<Meta> loaded = ReadMeta(meta_path());
    meta_status = loaded.status();
    if (loaded.ok()) {
      meta = *std::move(loaded);
    }
  }
}

absl::StatusOr<TraceFile> InspectTrace(const std::string& path) {
  TraceFile file;
  file.path = path;
  if (const absl::Status status = ReadEnds(&file); !status.ok()) {
    return Error(Printable(path), ": ", status.message());
  }
  file.LoadMeta();
  return file;
}

}  // namespace apollo::cyber::perf
