#include "cyber/tools/cyber_perf/base/span_set.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

SpanSet::SpanSet(std::vector<TimeSpan> spans) {
  absl::c_sort(spans,
               [](TimeSpan a, TimeSpan b) { return a.begin_ns < b.begin_ns; });
  for (const TimeSpan& span : spans) {
    if (span.empty()) {
      continue;
    }
    if (!empty() && span.begin_ns <= spans_.back().end_ns) {
      spans_.back().Cover(span);
    } else {
      spans_.push_back(span);
    }
  }
}

bool SpanSet::Search(TimeSpan span) const {
  const auto next = absl::c_partition_point(
      spans_, [&](TimeSpan earlier) { return earlier.end_ns < span.begin_ns; });
  return next != spans_.end() && next->begin_ns <= span.end_ns;
}

int64_t SpanSet::LengthWithin(TimeSpan span) const {
  int64_t length_ns = 0;
  for (const TimeSpan& member : spans_) {
    length_ns += std::max<int64_t>(member.Within(span).length_ns(), 0);
  }
  return length_ns;
}

}  // namespace apollo::cyber::perf
