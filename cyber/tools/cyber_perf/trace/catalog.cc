#include "cyber/tools/cyber_perf/trace/catalog.h"

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/gathering.h"

namespace apollo::cyber::perf {

namespace {

// A file and what it was converted to have the same name and stamps.
std::string NameAndStamps(const TraceFile& file) {
  const std::string name = std::filesystem::path(file.path).filename();
  return absl::StrCat(TraceStem(name).value_or(name), "\n", file.opening_ns,
                      "\n", file.last_ns, "\n");
}

uint32_t PartNumber(const TraceFile& file) {
  return file.meta ? file.meta->part : 0;
}

}  // namespace

bool HasCompactPart(const TraceProcess& process) {
  return absl::c_any_of(process.parts, [](const TraceFile& part) {
    return part.format == TraceFormat::kCompact;
  });
}

absl::StatusOr<Catalog> Catalog::FromPaths(
    const std::vector<std::string>& paths) {
  absl::StatusOr<Gathering> gathering = GatherTraces(paths);
  CYBER_PERF_RETURN_IF_ERROR(gathering.status());
  const std::vector<Unread>& unread = gathering->unread;
  Catalog catalog;
  for (TraceFile& file : gathering->traces) {
    catalog.Add(std::move(file), Growth::kNone);
  }
  if (catalog.processes_.empty()) {
    const auto append_text = [](std::string* out, const Unread& file) {
      *out += file.text;
    };
    return Error(unread.empty() ? "no trace was given"
                                : absl::StrJoin(unread, "\n", append_text));
  }
  for (const auto& [text, meta_path] : unread) {
    catalog.skipped_.push_back({text, !catalog.HasPartAfter(meta_path)});
  }
  return catalog;
}

bool Catalog::HasPartAfter(const std::string& meta_path) const {
  const absl::StatusOr<Meta> meta = ReadMeta(meta_path);
  const auto run = meta.ok() ? by_run_id_.find(meta->run_id) : by_run_id_.end();
  return run != by_run_id_.end() &&
         PartNumber(processes_[run->second].parts.back()) > meta->part;
}

// Without a run id, a copy is known by its name and its stamps, and within one
// format by its size too.
std::string Catalog::RunIdOf(const TraceFile& file) {
  if (file.meta && !file.meta->run_id.empty()) {
    return file.meta->run_id;
  }
  const std::string name = NameAndStamps(file);
  const auto [format, size] =
      first_by_name_.try_emplace(name, file.format, file.size).first->second;
  return absl::StrCat(name, format == file.format ? file.size : size);
}

void Catalog::Add(TraceFile file, Growth growth) {
  const auto [entry, is_new] =
      by_run_id_.try_emplace(RunIdOf(file), processes_.size());
  TraceProcess& process =
      is_new ? processes_.emplace_back() : processes_[entry->second];
  auto place = process.parts.end();
  for (; place != process.parts.begin() &&
         PartNumber(*std::prev(place)) >= PartNumber(file);
       --place) {
    TraceFile& twin = *std::prev(place);
    if (PartNumber(twin) == PartNumber(file)) {
      if (growth == Growth::kNone && IsBetterCopy(file, twin)) {
        file.id = twin.id;
        std::swap(file, twin);
        process.path = Printable(process.parts.front().path);
      }
      skipped_.push_back({absl::StrCat(Printable(file.path), ": a copy of ",
                                       Printable(twin.path)),
                          /*is_unknown=*/false});
      return;
    }
  }
  if (place == process.parts.begin()) {
    process.path = Printable(file.path);
  }
  file.id = files_added_++;
  process.parts.insert(place, std::move(file));
}

}  // namespace apollo::cyber::perf
