#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// Counts the events in a range of time, and notes from when to when each
// process has them.
class EventExtent {
 public:
  explicit EventExtent(TimeSpan range) : range_(range) {}

  void Add(const Batch& batch);

  int64_t count() const { return count_; }
  void ResetCount() { count_ = 0; }

  // These are empty if there is no such event.
  TimeSpan OfProcess(size_t process) const {
    return process < spans_.size() ? spans_[process] : TimeSpan();
  }
  TimeSpan OfAll() const;

 private:
  const TimeSpan range_;
  int64_t count_ = 0;
  std::vector<int> process_by_source_;
  std::vector<TimeSpan> spans_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_EVENT_EXTENT_H_
