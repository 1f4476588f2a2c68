#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_

#include <deque>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "cyber/tools/cyber_perf/trace/meta.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// One run of a program.
struct TraceProcess {
  // Of the first part that was found, printable.
  std::string path;
  // In the order in which they were written. Never empty.
  std::list<TraceFile> parts;
};

// The traces under analysis, by process. References to processes and to their
// parts stay valid when more are added.
class Catalog {
 public:
  // Adds the traces that `paths` name: files, and directories of them. Returns
  // false if a path does not exist or no trace is readable; `error` then has a
  // line for each cause.
  bool AddPaths(const std::vector<std::string>& paths, std::string* error);

  // Adds `file` to its process, which is new unless the .meta file says so.
  void Add(TraceFile file);

  std::deque<TraceProcess>& processes() { return processes_; }
  const std::deque<TraceProcess>& processes() const { return processes_; }

  // On the files that were left out.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::deque<TraceProcess> processes_;
  std::unordered_map<std::string, TraceProcess*> by_run_id_;
  std::vector<std::string> warnings_;
};

// Appends the paths of the cyber_perf_*.data files in `directory`, sorted.
// Returns false, with `problem` set, if it cannot be read.
bool ListTraces(const std::string& directory, std::vector<std::string>* paths,
                std::string* problem);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_CATALOG_H_
