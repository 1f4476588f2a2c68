#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "cyber/event/format/file_format.h"
#include "cyber/tools/cyber_perf/trace/archive_defect.h"
#include "cyber/tools/cyber_perf/trace/meta.h"

namespace apollo::cyber::perf {

using event::TraceFormat;

struct MachineClock;

// Returns ".data" or ".trace".
const char* ExtensionOf(TraceFormat format);

// Returns `path` without its ".data" or ".trace" and any ".gz" or ".zst" after
// that, or nothing if it has neither. MetaStem() does the same for ".meta".
std::optional<std::string> TraceStem(absl::string_view path);
std::optional<std::string> MetaStem(absl::string_view path);

// Returns those of `path`, `path`.gz and `path`.zst that exist, in this order.
std::vector<std::string> StoredForms(const std::string& path);

// Returns the path of the .meta file with this stem. It is that of a compressed
// one only if that exists and the plain one does not.
std::string MetaPathOf(const std::string& stem);

// Describes a trace file before it is read, from its two ends and its .meta
// file. How far reading has got is a FileCursor, and what it met a FileTally.
struct TraceFile {
  // Returns "" for a trace whose name ends in neither .data nor .trace.
  std::string meta_path() const;

  // Reads the .meta file, if there is one. If that fails, `meta` stays as it
  // is.
  void LoadMeta();

  // The Catalog gives each file a number of its own.
  int id = 0;
  std::string path;
  // This goes by the contents, not by the name.
  TraceFormat format = TraceFormat::kText;
  // This counts the plain bytes of a compressed file.
  uint64_t size = 0;
  std::optional<ArchiveDefect> archive_defect;
  bool is_piped = false;
  std::optional<Meta> meta;
  // An error if the .meta file is there but unusable.
  absl::Status meta_status;

  // There are no stamps if the file ends before its first. A file without an
  // opening stamp opens at its first event, and one without events has its
  // opening stamp in all three.
  bool has_stamps = false;
  int64_t opening_ns = 0;
  int64_t first_event_ns = 0;
  int64_t last_ns = 0;
  std::optional<int64_t> closing_ns;

  // AlignClocks() sets what moves the file's first stamps onto the timeline.
  int64_t shift_ns = 0;
  // AlignMachines() sets this if there are several machines. It corrects the
  // stamps after that shift.
  std::shared_ptr<const MachineClock> clock;
};

// Tells the format from `head`, the first kMaxLineBytes of the file at `path`.
TraceFormat FormatOf(absl::string_view path, absl::string_view head);

// If the file is not a trace, the error names it and says what to do.
absl::StatusOr<TraceFile> InspectTrace(const std::string& path);

// Inspects one trace that is stored in several forms, the plain one first, and
// returns the most complete. They differ if packing or unpacking was broken
// off, or if the trace grew afterwards. `paths` must not be empty.
absl::StatusOr<TraceFile> InspectBestForm(
    const std::vector<std::string>& paths);

// Compares two copies of one trace, in whichever formats.
bool IsBetterCopy(const TraceFile& file, const TraceFile& twin);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_
