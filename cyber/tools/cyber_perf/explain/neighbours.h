#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_NEIGHBOURS_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_NEIGHBOURS_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/explain/history.h"
#include "cyber/tools/cyber_perf/explain/step.h"
#include "cyber/tools/cyber_perf/pairing/coverage.h"

namespace apollo::cyber::perf {

// A stint that shared its time and its place with some message or run.
struct Neighbour {
  absl::string_view task;
  int process;
  TimeSpan span;
  // These are -1 if they are unknown, or if the processor is not pinned.
  int first_cpu;
  int last_cpu;
  int processor;
  // Its time on a CPU, or -1 if it was not measured.
  int64_t cpu_ns;
  // Whether one of the steps takes place in its task at the time.
  bool is_on_the_way;
};

struct Neighbours {
  // They are in the order of their beginnings.
  std::vector<Neighbour> longest;
  int omitted = 0;
  // Shorter ones may be missing besides. It is 0 if there was no search.
  int64_t resolution_ns = 0;
};

// Finds what ran during `span` on the CPUs, the pinned processors and the
// threads on which the steps took place. Where the trace shows neither a CPU
// nor a processor for those, it takes all that ran in their processes. `sender`
// is the process in which the first step began. It keeps the `limit` that had a
// CPU for longest.
Neighbours FindNeighbours(const std::vector<TracedStep>& steps, int sender,
                          TimeSpan span, size_t limit, const History& history,
                          const Coverage& coverage);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_NEIGHBOURS_H_
