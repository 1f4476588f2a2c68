#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_PARTITION_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_PARTITION_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// Hands out the parts of a span of time, each at most once.
class Partition {
 public:
  // It hands out `budget_ns` in all.
  Partition(TimeSpan whole, int64_t budget_ns)
      : whole_(whole), rest_ns_(budget_ns) {}
  explicit Partition(TimeSpan whole) : Partition(whole, whole.length_ns()) {}

  // Returns how much of the time that is left lies in `spans`.
  int64_t Take(const std::vector<TimeSpan>& spans) {
    if (spans.empty()) {
      return 0;
    }
    taken_.insert(taken_.end(), spans.begin(), spans.end());
    const int64_t before_ns =
        std::exchange(covered_ns_, SpanSet(taken_).LengthWithin(whole_));
    return TakeUpTo(covered_ns_ - before_ns);
  }
  int64_t TakeRest() { return TakeUpTo(rest_ns_); }

 private:
  int64_t TakeUpTo(int64_t length_ns) {
    length_ns = std::min(length_ns, rest_ns_);
    rest_ns_ -= length_ns;
    return length_ns;
  }

  const TimeSpan whole_;
  int64_t rest_ns_;
  std::vector<TimeSpan> taken_;
  int64_t covered_ns_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_PARTITION_H_
