#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_

#include <cstddef>
#include <deque>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

enum class Growth {
  kNone,     // The files are complete.
  kPossible  // The last part of each process may grow, and others may follow.
};

// One run of a program.
struct TraceProcess {
  // The path of its first part, made printable.
  std::string path;
  // There is at least one. They are in the order in which they were written.
  std::list<TraceFile> parts;
};

// Only such a process can have notes and stops among its events.
bool HasCompactPart(const TraceProcess& process);

struct SkippedFile {
  // It reads "PATH: cause".
  std::string text;
  // Whether nothing tells what it held. That is known of a copy, and of a part
  // of a process whose later parts were read.
  bool is_unknown = true;
};

// The trace files under analysis, by process. Elsewhere a process is known by
// its index here. References to processes and to their parts stay valid when
// more are added.
class Catalog {
 public:
  // Gathers the traces that `paths` name: files, compressed or not, directories
  // of them with their subfolders, pipes, and "-" for standard input. It is an
  // error, with a line for each cause, if a path does not exist, if no trace is
  // readable, or if there is no room to unpack one.
  static absl::StatusOr<Catalog> FromPaths(
      const std::vector<std::string>& paths);

  // Adds `file` to the process that has its run id, or else to a new one. Of
  // two copies, in whichever formats, the longer is kept, unless the first may
  // be being read already.
  void Add(TraceFile file, Growth growth);

  std::deque<TraceProcess>& processes() { return processes_; }
  const std::deque<TraceProcess>& processes() const { return processes_; }

  const std::vector<SkippedFile>& skipped() const { return skipped_; }

 private:
  // Returns whether `meta_path` describes a part before one that is here.
  bool HasPartAfter(const std::string& meta_path) const;
  std::string RunIdOf(const TraceFile& file);

  std::deque<TraceProcess> processes_;
  absl::flat_hash_map<std::string, size_t> by_run_id_;
  // Has the format and the size of the first file with some name and stamps.
  absl::flat_hash_map<std::string, std::pair<TraceFormat, uint64_t>>
      first_by_name_;
  std::vector<SkippedFile> skipped_;
  int files_added_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_
