#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_USAGE_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_USAGE_H_

// Fits what the recorder measured to stretches of the timeline.

#include <cstdint>
#include <optional>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

namespace apollo::cyber::perf {

// Returns parts that add up to `length_ns`, or to 0 if that is negative.
fact::Usage Divide(int64_t length_ns, const event::ThreadUsage& measured);

// Does the same for some work, which ends with its send.
fact::WorkUsage DivideWork(TimeSpan work, const RecordedUsage& measured);

// The measured callbacks within a run whose swaps are plain.
class CallbacksOfRun {
 public:
  // A callback that overlaps an earlier one is left out.
  void Add(TimeSpan callback, const fact::Usage& usage);

  // Returns the run's usage if the callbacks leave little of it uncovered.
  std::optional<fact::Usage> UsageOf(TimeSpan run) const;

 private:
  TimeSpan extent_;
  fact::Usage sum_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_USAGE_H_
