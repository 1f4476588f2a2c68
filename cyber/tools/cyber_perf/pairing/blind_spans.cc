#include "cyber/tools/cyber_perf/pairing/blind_spans.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

BlindSpans::BlindSpans(const TraceProcess& process) {
  std::vector<TimeSpan> spans;
  const TraceFile* previous = nullptr;
  for (const TraceFile& part : process.parts) {
    if (!part.meta) {
      continue;
    }
    for (const TimeSpan& drop : part.meta->drops) {
      spans.push_back(StampOnTimeline(part, drop.begin_ns));
      spans.back().Cover(StampOnTimeline(part, drop.end_ns));
    }
    if (part.meta->dropped > 0 && part.meta->drops.empty()) {
      spans.push_back(SpanOnTimeline(part));
    }
    if (previous != nullptr && part.meta->part > previous->meta->part + 1) {
      missing_parts_ += part.meta->part - previous->meta->part - 1;
      const int64_t begin_ns = SpanOnTimeline(*previous).end_ns + 1;
      const int64_t end_ns = Shifted(part.first_event_ns, part.shift_ns) - 1;
      spans.push_back({begin_ns, std::max(begin_ns, end_ns)});
    }
    previous = &part;
  }

  absl::c_sort(spans, [](const auto& a, const auto& b) {
    return a.begin_ns < b.begin_ns;
  });
  for (const TimeSpan& span : spans) {
    if (!spans_.empty() && span.begin_ns <= spans_.back().end_ns) {
      spans_.back().Cover(span);
    } else {
      spans_.push_back(span);
    }
  }
}

bool BlindSpans::Search(TimeSpan span) const {
  const auto next = absl::c_partition_point(
      spans_,
      [&](const TimeSpan& earlier) { return earlier.end_ns < span.begin_ns; });
  return next != spans_.end() && next->begin_ns <= span.end_ns;
}

}  // namespace apollo::cyber::perf
