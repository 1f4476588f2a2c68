#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// What the events of one process show of it, so far and whatever the range.
struct Activity {
  // Fewer messages or events show no rhythm that could be said to stop.
  static constexpr int64_t kRhythm = 5;

  TimeSpan span;
  int64_t events = 0;
  // These count its transport events, and the sends among them.
  int64_t stages = 0;
  int64_t sends = 0;
  // The longest time between two of its events.
  int64_t longest_quiet_ns = 0;
};

// Counts the events in a range of time, and notes the Activity of each process.
class EventExtent {
 public:
  explicit EventExtent(TimeSpan range) : range_(range) {}

  void Add(const Batch& batch);

  int64_t count() const { return count_; }
  void ResetCount() { count_ = 0; }
  // The time from the first event in the range to the last. It may be empty.
  TimeSpan span() const { return span_; }

  Activity Of(size_t process) const {
    return process < activities_.size() ? activities_[process] : Activity();
  }

 private:
  TimeSpan range_;
  int64_t count_ = 0;
  TimeSpan span_;
  std::vector<int> process_by_source_;
  std::vector<Activity> activities_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_
