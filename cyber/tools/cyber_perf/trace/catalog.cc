#include "cyber/tools/cyber_perf/trace/catalog.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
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

namespace apollo::cyber::perf {

namespace {

using Paths = std::vector<std::string>;

// Returns the entries of `directory` that begin as a trace's name does, sorted.
absl::StatusOr<Paths> ListCandidates(const std::string& directory) {
  Paths paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (absl::StartsWith(entry->path().filename().native(), "cyber_perf_")) {
      paths.push_back(entry->path());
    }
  }
  if (error) {
    return Error(Printable(directory), ": ", error.message());
  }
  absl::c_sort(paths);
  return paths;
}

void ExpandDirectory(const std::string& directory, Paths* files,
                     std::vector<std::string>* skipped) {
  const absl::StatusOr<Paths> entries = ListCandidates(directory);
  if (!entries.ok()) {
    skipped->emplace_back(entries.status().message());
    return;
  }
  const size_t known = files->size() + skipped->size();
  for (const std::string& entry : *entries) {
    const std::filesystem::path stem =
        std::filesystem::path(entry).replace_extension();
    if (absl::EndsWith(entry, ".data")) {
      files->push_back(entry);
    } else if (stem.extension() == ".data" &&
               !std::binary_search(entries->begin(), entries->end(),
                                   stem.native())) {
      skipped->push_back(
          absl::StrCat(Printable(entry),
                       ": the name does not end in .data; if it is "
                       "compressed, unpack it first"));
    }
  }
  if (files->size() + skipped->size() == known) {
    skipped->push_back(absl::StrCat(
        Printable(directory),
        ": no cyber_perf_*.data file in this directory; record with "
        "CYBER_PERF=all, or give the directory that holds the traces"));
  }
}

// A shell's * also gives the .meta files, which stand for their traces.
std::string TraceOf(std::filesystem::path path) {
  return path.extension() == ".meta" ? path.replace_extension(".data") : path;
}

// Without a run id, a copy is known by its name, its stamps and its size.
std::string RunIdOf(const TraceFile& file) {
  if (file.meta && !file.meta->run_id.empty()) {
    return file.meta->run_id;
  }
  return absl::StrCat(std::filesystem::path(file.path).filename().native(),
                      "\n", file.opening_ns, "\n", file.last_ns, "\n",
                      file.size);
}

uint32_t PartNumber(const TraceFile& file) {
  return file.meta ? file.meta->part : 0;
}

}  // namespace

absl::StatusOr<Paths> ListTraces(const std::string& directory) {
  absl::StatusOr<Paths> paths = ListCandidates(directory);
  if (paths.ok()) {
    const auto is_other = [](const std::string& path) {
      return !absl::EndsWith(path, ".data");
    };
    paths->erase(std::remove_if(paths->begin(), paths->end(), is_other),
                 paths->end());
  }
  return paths;
}

absl::StatusOr<Catalog> Catalog::FromPaths(const Paths& paths) {
  Paths files;
  std::vector<std::string> skipped;
  struct stat status;
  for (const std::string& path : paths) {
    if (stat(path.c_str(), &status) != 0) {
      const int cause = errno;
      return absl::ErrnoToStatus(cause, Printable(path));
    }
    if (S_ISDIR(status.st_mode)) {
      ExpandDirectory(path, &files, &skipped);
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
      catalog.Add(*std::move(file));
    } else {
      skipped.emplace_back(file.status().message());
    }
  }
  if (catalog.processes_.empty()) {
    return Error(skipped.empty() ? "no trace was given"
                                 : absl::StrJoin(skipped, "\n"));
  }
  catalog.skipped_.insert(catalog.skipped_.end(), skipped.begin(),
                          skipped.end());
  return catalog;
}

void Catalog::Add(TraceFile file) {
  const auto [entry, is_new] =
      by_run_id_.try_emplace(RunIdOf(file), processes_.size());
  TraceProcess& process =
      is_new ? processes_.emplace_back() : processes_[entry->second];
  auto place = process.parts.end();
  for (; place != process.parts.begin() &&
         PartNumber(*std::prev(place)) >= PartNumber(file);
       --place) {
    if (PartNumber(*std::prev(place)) == PartNumber(file)) {
      skipped_.push_back(absl::StrCat(Printable(file.path), ": a copy of ",
                                      Printable(std::prev(place)->path)));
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
