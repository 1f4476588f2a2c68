#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TIMELINE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TIMELINE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/meta.h"

// The timeline is wall time without its steps. Stamps from before a step are
// moved by it, so they read as if the clock had always been set as it was last.

namespace apollo::cyber::perf {

struct TimelineStep {
  int64_t at_ns;
  int64_t step_ns;
  // The first that noted it.
  int process;
};

// Sets each file's `shift_ns`, and returns the steps. Processes of one host
// that noted the same step are given the same size for it, and those that had
// ended before it move with them.
std::vector<TimelineStep> AlignClocks(Catalog* catalog);

// From a file's opening to its last event, on the timeline.
TimeSpan SpanOnTimeline(const TraceFile& file);

// A stamp of `file` whose place in it is unknown, on the timeline. After a step
// back it may have two meanings: they are the two ends of the result.
TimeSpan StampOnTimeline(const TraceFile& file, int64_t stamp_ns);

// When events of a process may be missing from its trace: its recorder dropped
// some, or a part is absent.
class BlindSpans {
 public:
  BlindSpans() = default;
  explicit BlindSpans(const TraceProcess& process);

  bool Overlap(int64_t begin_ns, int64_t end_ns) const {
    return !spans_.empty() && Search(begin_ns, end_ns);
  }

  int64_t missing_parts() const { return missing_parts_; }

 private:
  bool Search(int64_t begin_ns, int64_t end_ns) const;

  // Ascending and disjoint.
  std::vector<TimeSpan> spans_;
  int64_t missing_parts_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TIMELINE_H_
