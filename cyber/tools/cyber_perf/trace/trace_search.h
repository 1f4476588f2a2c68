#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_SEARCH_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_SEARCH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace apollo::cyber::perf {

// What lies in a directory and its subfolders. Both lists are sorted.
struct TraceListing {
  // The files whose names begin as a trace's does.
  std::vector<std::string> files;
  // Has "PATH: cause" for each subfolder that could not be read.
  std::vector<std::string> errors;
};

// Follows links, but enters no folder twice, and no hidden one. It is an error
// if `directory` itself cannot be read.
absl::StatusOr<TraceListing> SearchDirectory(const std::string& directory);

// Returns the paths of the .data and the .trace files among those, sorted.
// Compressed ones are left out, since they do not grow.
absl::StatusOr<std::vector<std::string>> ListTraces(
    const std::string& directory);

// Returns `directory`, and then each of its subfolders that holds such files.
std::vector<std::string> FoldersWithTraces(const std::string& directory);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_SEARCH_H_
