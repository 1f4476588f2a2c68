#ifndef CYBER_TOOLS_CYBER_PERF_BASE_SPAN_SET_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_SPAN_SET_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// The union of some spans of time.
class SpanSet {
 public:
  SpanSet() = default;
  // The spans may overlap, be empty, and come in any order.
  explicit SpanSet(std::vector<TimeSpan> spans);

  bool empty() const { return spans_.empty(); }
  bool Overlaps(TimeSpan span) const { return !empty() && Search(span); }
  int64_t LengthWithin(TimeSpan span) const;

 private:
  bool Search(TimeSpan span) const;

  // They are ascending and disjoint.
  std::vector<TimeSpan> spans_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_SPAN_SET_H_
