#include "cyber/tools/cyber_perf/trace/trace_search.h"

#include <deque>
#include <filesystem>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

#include "cyber/tools/cyber_perf/base/compression.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

namespace fs = std::filesystem;

absl::StatusOr<TraceListing> SearchDirectory(const std::string& directory) {
  TraceListing listing;
  std::set<fs::path> entered;
  for (std::deque<fs::path> folders = {directory}; !folders.empty();
       folders.pop_front()) {
    const fs::path& folder = folders.front();
    std::error_code error;
    if (!entered.insert(fs::canonical(folder, error)).second) {
      continue;
    }
    for (fs::directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (std::error_code ignored; entry->is_directory(ignored)) {
        // Only root can read lost+found, which every disk has at its top.
        if (name[0] != '.' && name != "lost+found") {
          folders.push_back(entry->path());
        }
      } else if (absl::StartsWith(name, "cyber_perf_")) {
        listing.files.push_back(entry->path());
      }
    }
    if (error) {
      listing.errors.push_back(
          absl::StrCat(Printable(folder.native()), ": ", error.message()));
      if (folder == directory) {
        return Error(listing.errors.back());
      }
    }
  }
  absl::c_sort(listing.files);
  absl::c_sort(listing.errors);
  return listing;
}

absl::StatusOr<std::vector<std::string>> ListTraces(
    const std::string& directory) {
  absl::StatusOr<TraceListing> listing = SearchDirectory(directory);
  CYBER_PERF_RETURN_IF_ERROR(listing.status());
  std::vector<std::string> traces;
  for (std::string& path : listing->files) {
    if (TraceStem(path) && CompressionOfName(path) == Compression::kNone) {
      traces.push_back(std::move(path));
    }
  }
  return traces;
}

std::vector<std::string> FoldersWithTraces(const std::string& directory) {
  std::set<std::string> subfolders;
  for (const fs::path path :
       SearchDirectory(directory).value_or(TraceListing()).files) {
    if (path != directory / path.filename()) {
      subfolders.insert(path.parent_path());
    }
  }
  std::vector<std::string> folders = {directory};
  folders.insert(folders.end(), subfolders.begin(), subfolders.end());
  return folders;
}

}  // namespace apollo::cyber::perf
