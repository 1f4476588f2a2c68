#include "cyber/tools/cyber_perf/trace/catalog.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/trace_search.h"

namespace apollo::cyber::perf {

namespace {

using Paths = std::vector<std::string>;

// A file that gives no events, and the .meta file that may tell what it held.
struct Unread {
  std::string text;
  std::string meta_path = {};
};

void ExpandDirectory(const std::string& directory, Paths* files,
                     std::vector<Unread>* unread) {
  const absl::StatusOr<TraceListing> listing = SearchDirectory(directory);
  if (!listing.ok()) {
    unread->push_back({std::string{listing.status().message()}});
    return;
  }
  const size_t known = files->size() + unread->size();
  for (const std::string& error : listing->errors) {
    unread->push_back({error});
  }
  const Paths& entries = listing->files;
  for (const std::string& entry : entries) {
    std::filesystem::path stem =
        std::filesystem::path(entry).replace_extension();
    if (TraceStem(entry)) {
      files->push_back(entry);
    } else if (absl::EndsWith(entry, ".meta")) {
      const auto is_listed = [&](TraceFormat format) {
        const std::string trace = stem.native() + ExtensionOf(format);
        const auto next = absl::c_lower_bound(entries, trace);
        return next != entries.end() && absl::StartsWith(*next, trace);
      };
      if (!is_listed(TraceFormat::kText) && !is_listed(TraceFormat::kCompact)) {
        unread->push_back(
            {Printable(entry) + ": its trace file is gone", entry});
      }
    } else if (TraceStem(stem.native()) &&
               !absl::c_binary_search(entries, stem.native())) {
      unread->push_back({Printable(entry) + ": the name does not end in " +
                             stem.extension().native() +
                             "; if it is compressed, unpack it first",
                         stem.replace_extension(".meta")});
    }
  }
  if (files->size() + unread->size() == known) {
    unread->push_back(
        {Printable(directory) +
         ": no cyber_perf_*.data or .trace file in this directory; record with "
         "CYBER_PERF=full, or give the directory that holds the traces"});
  }
}

// A shell's * also gives the .meta files, which stand for their traces.
std::string TraceOf(std::filesystem::path path) {
  if (path.extension() != ".meta") {
    return path;
  }
  std::error_code ignored;
  path.replace_extension(ExtensionOf(TraceFormat::kCompact));
  return std::filesystem::exists(path, ignored)
             ? path
             : path.replace_extension(ExtensionOf(TraceFormat::kText));
}

// A file and what it was converted to have the same name and stamps.
std::string NameAndStamps(const TraceFile& file) {
  const std::string name = std::filesystem::path(file.path).filename();
  return absl::StrCat(TraceStem(name).value_or(name), "\n", file.opening_ns,
                      "\n", file.last_ns, "\n");
}

// A copy that was taken while the file grew is the shorter. Of equals, the
// compact one may say more.
bool IsBetterCopy(const TraceFile& file, const TraceFile& twin) {
  return std::pair(file.last_ns, file.format == TraceFormat::kCompact) >
         std::pair(twin.last_ns, twin.format == TraceFormat::kCompact);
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

absl::StatusOr<Catalog> Catalog::FromPaths(const Paths& paths) {
  Paths files;
  std::vector<Unread> unread;
  struct stat status;
  for (const std::string& path : paths) {
    if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      return Error(Printable(path), ": ", std::strerror(cause));
    }
    if (S_ISDIR(status.st_mode)) {
      ExpandDirectory(path, &files, &unread);
    } else {
      files.push_back(TraceOf(path));
    }
  }

  Catalog catalog;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const std::string& path : files) {
    if (stat(path.c_str(), &status) == 0 &&
        !seen.emplace(status.st_dev, status.st_ino).second) {
      continue;
    }
    if (absl::StatusOr<TraceFile> file = InspectTrace(path); file.ok()) {
      catalog.Add(*std::move(file), Growth::kNone);
    } else {
      unread.push_back(
          {std::string{file.status().message()},
           std::filesystem::path(path).replace_extension(".meta")});
    }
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
