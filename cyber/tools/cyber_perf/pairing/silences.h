#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_SILENCES_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_SILENCES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The recent times in which one process had no event. A recorder takes its own
// thread's absence for a stop; these tell whether the others were absent too.
class Silences {
 public:
  // Stamps should not decrease.
  void AddEvent(int64_t stamp_ns) {
    if (stamp_ns - last_event_ns_ >= kShortestNs) {
      Add({last_event_ns_, stamp_ns});
    }
    last_event_ns_ = stamp_ns;
  }

  // Narrows a stop that has just ended to the silence that it lies in. Returns
  // nothing if the process had an event well inside it.
  std::optional<fact::ProcessStop> Confirm(fact::ProcessStop stop) const;

 private:
  static constexpr int64_t kShortestNs = 1'000'000;

  void Add(TimeSpan silence);

  int64_t last_event_ns_ = 0;
  // From time to time, only those are kept that are at least as long as all the
  // time after them, which are few.
  std::vector<TimeSpan> silences_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_SILENCES_H_
