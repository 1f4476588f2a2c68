#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_GATHERING_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_GATHERING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// A file that gives no events, and the .meta file that may tell what it held.
struct Unread {
  // It reads "PATH: cause".
  std::string text;
  std::string meta_path = {};
};

struct Gathering {
  std::vector<TraceFile> traces;
  std::vector<Unread> unread;
};

// Finds and inspects what the paths of a command line name, in their order. A
// file is taken once, however many paths lead to it, and in only one of the
// forms that lie side by side. It unpacks on all cores. It is an error if a
// path does not exist, or if there is no room to unpack.
absl::StatusOr<Gathering> GatherTraces(const std::vector<std::string>& paths);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_GATHERING_H_
