#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_BLIND_SPANS_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_BLIND_SPANS_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// The times at which events of a process may be missing from its trace, because
// its recorder dropped some or a part is absent.
class BlindSpans {
 public:
  explicit BlindSpans(const TraceProcess& process);

  bool Overlap(TimeSpan span) const { return !spans_.empty() && Search(span); }

  // This counts only those between two parts that are present.
  int64_t missing_parts() const { return missing_parts_; }

 private:
  bool Search(TimeSpan span) const;

  // They are ascending and disjoint.
  std::vector<TimeSpan> spans_;
  int64_t missing_parts_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_BLIND_SPANS_H_
