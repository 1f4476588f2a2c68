#include "cyber/tools/cyber_perf/trace/catalog.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

constexpr absl::string_view kPrefix = "cyber_perf_";

// Appends the entries of `directory` that begin as a trace's name does.
bool ListCandidates(const std::string& directory,
                    std::vector<std::string>* paths, std::string* problem) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (absl::StartsWith(entry->path().filename().native(), kPrefix)) {
      paths->push_back(entry->path());
    }
  }
  if (error) {
    *problem = absl::StrCat(Printable(directory), ": ", error.message());
  }
  std::sort(paths->begin(), paths->end());
  return !error;
}

void ExpandDirectory(const std::string& directory,
                     std::vector<std::string>* files,
                     std::vector<std::string>* problems) {
  std::vector<std::string> entries;
  if (std::string problem; !ListCandidates(directory, &entries, &problem)) {
    problems->push_back(problem);
    return;
  }
  bool any = false;
  for (const std::string& entry : entries) {
    const std::filesystem::path stem =
        std::filesystem::path(entry).replace_extension();
    if (absl::EndsWith(entry, ".data")) {
      files->push_back(entry);
      any = true;
    } else if (stem.extension() == ".data" &&
               !std::binary_search(entries.begin(), entries.end(),
                                   stem.native())) {
      problems->push_back(
          absl::StrCat(Printable(entry),
                       ": the name does not end in .data; if it is "
                       "compressed, unpack it first"));
      any = true;
    }
  }
  if (!any) {
    problems->push_back(absl::StrCat(
        Printable(directory),
        ": no cyber_perf_*.data file in this directory; record with "
        "CYBER_PERF=all, or give the directory that holds the traces"));
  }
}

// A shell's * also gives the .meta files, which stand for their traces.
std::string TraceOf(std::filesystem::path path) {
  return path.extension() == ".meta" ? path.replace_extension(".data") : path;
}

}  // namespace

bool ListTraces(const std::string& directory, std::vector<std::string>* paths,
                std::string* problem) {
  std::vector<std::string> entries;
  const bool listed = ListCandidates(directory, &entries, problem);
  std::copy_if(
      entries.begin(), entries.end(), std::back_inserter(*paths),
      [](const std::string& entry) { return absl::EndsWith(entry, ".data"); });
  return listed;
}

bool Catalog::AddPaths(const std::vector<std::string>& paths,
                       std::string* error) {
  std::vector<std::string> files;
  std::vector<std::string> problems;
  struct stat status;
  for (const std::string& path : paths) {
    if (stat(path.c_str(), &status) != 0) {
      *error = absl::StrCat(Printable(path), ": ",
                            std::generic_category().message(errno));
      return false;
    }
    if (S_ISDIR(status.st_mode)) {
      ExpandDirectory(path, &files, &problems);
    } else {
      files.push_back(TraceOf(path));
    }
  }

  std::set<std::pair<dev_t, ino_t>> seen;
  for (const std::string& path : files) {
    if (stat(path.c_str(), &status) == 0 &&
        !seen.emplace(status.st_dev, status.st_ino).second) {
      continue;
    }
    std::string problem;
    if (std::optional<TraceFile> file = InspectTrace(path, &problem)) {
      Add(std::move(*file));
    } else {
      problems.push_back(problem);
    }
  }
  if (processes_.empty()) {
    *error =
        problems.empty() ? "no trace was given" : absl::StrJoin(problems, "\n");
    return false;
  }
  for (const std::string& problem : problems) {
    warnings_.push_back(absl::StrCat("Skipped ", problem, "."));
  }
  return true;
}

void Catalog::Add(TraceFile file) {
  // Without a run id, a copy is known by its name, its stamps and its size.
  const bool has_run_id = file.meta && !file.meta->run_id.empty();
  const std::string run_id =
      has_run_id
          ? file.meta->run_id
          : absl::StrCat(std::filesystem::path(file.path).filename().native(),
                         "\n", std::to_string(file.opening_ns), "\n",
                         std::to_string(file.last_ns), "\n",
                         std::to_string(file.size));
  TraceProcess*& process = by_run_id_[run_id];
  if (process == nullptr) {
    process = &processes_.emplace_back();
  }
  const auto number = [](const TraceFile& part) {
    return part.meta ? part.meta->part : 0;
  };
  auto place = process->parts.end();
  for (; place != process->parts.begin() &&
         number(*std::prev(place)) >= number(file);
       --place) {
    if (number(*std::prev(place)) == number(file)) {
      warnings_.push_back(absl::StrCat("Skipped ", Printable(file.path),
                                       ": a copy of ",
                                       Printable(std::prev(place)->path), "."));
      return;
    }
  }
  if (place == process->parts.begin()) {
    process->path = Printable(file.path);
  }
  process->parts.insert(place, std::move(file));
}

}  // namespace apollo::cyber::perf
