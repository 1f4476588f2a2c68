#include "cyber/tools/cyber_perf/trace/event_extent.h"

#include <algorithm>

namespace apollo::cyber::perf {

void EventExtent::Add(const Batch& batch) {
  for (const Source& source : batch.new_sources) {
    process_by_source_.push_back(source.process);
    activities_.resize(
        std::max<size_t>(activities_.size(), source.process + 1));
  }
  // The compiler can keep these copies in registers.
  const TimeSpan range = range_;
  TimeSpan span = span_;
  int64_t count = 0;
  for (const Event& event : batch.events) {
    // Another core wrote the batch, so it is not in this one's cache yet.
    __builtin_prefetch(&event +
                       std::min<ptrdiff_t>(40, &batch.events.back() - &event));
    if (!event.is_event()) {
      continue;
    }
    const TimeSpan moment = {event.stamp_ns, event.stamp_ns};
    Activity& activity = activities_[process_by_source_[event.source]];
    if (activity.events++ > 0) {
      activity.longest_quiet_ns = std::max(
          activity.longest_quiet_ns, event.stamp_ns - activity.span.end_ns);
    }
    activity.span.Cover(moment);
    const bool is_stage = event.type == EventType::TRANS_EVENT;
    activity.stages += is_stage;
    activity.sends += is_stage & (event.stage() == TransPerf::TRANSMIT_BEGIN);
    if (range.Contains(event.stamp_ns)) {
      ++count;
      span.Cover(moment);
    }
  }
  span_ = span;
  count_ += count;
}

}  // namespace apollo::cyber::perf
