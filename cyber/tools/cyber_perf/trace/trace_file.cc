#include "cyber/tools/cyber_perf/trace/trace_file.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "cyber/event/format/compact_frame.h"
#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/compact_decoder.h"
#include "cyber/tools/cyber_perf/trace/foreign_formats.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/text_decoder.h"

namespace apollo::cyber::perf {

namespace {

absl::Status ReadEnds(const InputFile& input, TraceFile* file) {
  // Thousands of parts may be inspected, and a new block has to be cleared.
  thread_local Block block(kMaxLineBytes);
  CYBER_PERF_RETURN_IF_ERROR(input.Read(0, &block, file->size));
  const absl::string_view head = WithoutByteOrderMark(block.bytes());
  CYBER_PERF_RETURN_IF_ERROR(RefuseForeignFormats(head));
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

absl::Status Inspect(TraceFile* file) {
  const auto input = InputFile::Open(file->path);
  CYBER_PERF_RETURN_IF_ERROR(input.status());
  file->size = (*input)->size();
  file->archive_defect = (*input)->defect();
  absl::Status status = ReadEnds(**input, file);
  if (file->archive_defect && !(status.ok() && file->has_stamps)) {
    return Error(file->archive_defect->text,
                 ", and gives no event; copy it again");
  }
  return status;
}

}  // namespace

const char* ExtensionOf(TraceFormat format) {
  return event::FileFormat::Of(format).extension;
}

std::optional<std::string> TraceStem(absl::string_view path) {
  path = WithoutCompression(path);
  if (absl::ConsumeSuffix(&path, ExtensionOf(TraceFormat::kText)) ||
      absl::ConsumeSuffix(&path, ExtensionOf(TraceFormat::kCompact))) {
    return std::string{path};
  }
  return std::nullopt;
}

std::optional<std::string> MetaStem(absl::string_view path) {
  path = WithoutCompression(path);
  return absl::ConsumeSuffix(&path, ".meta") ? std::optional(std::string{path})
                                             : std::nullopt;
}

std::vector<std::string> StoredForms(const std::string& path) {
  std::vector<std::string> forms;
  for (const Compression compression : kCompressions) {
    std::string form = absl::StrCat(path, SuffixOf(compression));
    if (access(form.c_str(), F_OK) == 0) {
      forms.push_back(std::move(form));
    }
  }
  return forms;
}

std::string MetaPathOf(const std::string& stem) {
  const std::string plain = stem + ".meta";
  const std::vector<std::string> forms = StoredForms(plain);
  return forms.empty() ? plain : forms.front();
}

TraceFormat FormatOf(absl::string_view path, absl::string_view head) {
  const absl::string_view marker = event::kFrameMarker;
  const bool begins_with_frame =
      !head.empty() && absl::StartsWith(marker, head.substr(0, marker.size()));
  // The name counts only if the beginning is damaged.
  const bool has_later_frame =
      absl::EndsWith(WithoutCompression(path),
                     ExtensionOf(TraceFormat::kCompact)) &&
      absl::StrContains(head, marker);
  return begins_with_frame || has_later_frame ? TraceFormat::kCompact
                                              : TraceFormat::kText;
}

std::string TraceFile::meta_path() const {
  const std::optional<std::string> stem = TraceStem(path);
  return stem ? MetaPathOf(*stem) : "";
}

void TraceFile::LoadMeta() {
  meta_status = absl::OkStatus();
  if (const std::string source = meta_path();
      access(source.c_str(), F_OK) == 0) {
    absl::StatusOr<Meta> loaded = ReadMeta(source);
    meta_status = loaded.status();
    if (loaded.ok()) {
      meta = *std::move(loaded);
    }
  }
}

absl::StatusOr<TraceFile> InspectTrace(const std::string& path) {
  TraceFile file;
  file.path = path;
  if (const absl::Status status = Inspect(&file); !status.ok()) {
    return Error(Printable(path), ": ", status.message());
  }
  file.LoadMeta();
  return file;
}

absl::StatusOr<TraceFile> InspectBestForm(
    const std::vector<std::string>& paths) {
  absl::StatusOr<TraceFile> best = InspectTrace(paths.front());
  for (size_t i = 1; i < paths.size(); ++i) {
    // Nothing is unpacked once a form is known to be whole.
    if (best.ok() && best->closing_ns && !best->archive_defect) {
      break;
    }
    absl::StatusOr<TraceFile> form = InspectTrace(paths[i]);
    if (form.ok() && (!best.ok() || IsBetterCopy(*form, *best))) {
      best = std::move(form);
    }
  }
  return best;
}

// A copy that was taken while the file grew is the shorter. Of equals, the
// compact one may say more.
bool IsBetterCopy(const TraceFile& file, const TraceFile& twin) {
  const auto merits = [](const TraceFile& copy) {
    const bool is_intact = !copy.archive_defect;
    return std::tuple(is_intact && copy.closing_ns, copy.last_ns, is_intact,
                      copy.format == TraceFormat::kCompact);
  };
  return merits(file) > merits(twin);
}

}  // namespace apollo::cyber::perf
