#include "cyber/tools/cyber_perf/trace/event_extent.h"

#include <algorithm>

namespace apollo::cyber::perf {

void EventExtent::Add(const Batch& batch) {
  for (const Source& source : batch.new_sources) {
    process_by_source_.push_back(source.process);
    spans_.resize(std::max<size_t>(spans_.size(), source.process + 1));
  }
  // The compiler can keep these copies in registers.
  const TimeSpan range = range_;
  int64_t count = 0;
  for (const Event& event : batch.events) {
    // Another core wrote the batch, so it is not in this one's cache yet.
    __builtin_prefetch(&event +
                       std::min<ptrdiff_t>(40, &batch.events.back() - &event));
    if (range.Contains(event.stamp_ns)) {
      ++count;
      spans_[process_by_source_[event.source]].Cover(
          {event.stamp_ns, event.stamp_ns});
    }
  }
  count_ += count;
}

TimeSpan EventExtent::OfAll() const {
  TimeSpan all;
  for (const TimeSpan& span : spans_) {
    all.Cover(span);
  }
  return all;
}

}  // namespace apollo::cyber::perf
