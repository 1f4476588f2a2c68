#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_

#include <algorithm>
#include <cstdint>

#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"

namespace apollo::cyber::perf {

// The largest of some samples, and which one it was.
struct WorstSample {
  bool empty() const { return process < 0; }
  void Offer(const WorstSample& sample) {
    if (sample.value_ns > value_ns) {
      *this = sample;
    }
  }

  int64_t value_ns = INT64_MIN;
  int64_t at_ns = 0;
  uint64_t seq = 0;
  int process = -1;
};

// A silence, a run or a wait that had not ended when its process's events did,
// and that is too long to be chance. A length of 0 means that there is none.
struct StallSpan {
  int process = 0;
  int64_t since_ns = 0;
  int64_t length_ns = 0;
};

// The time that figures cover, and what the trace can speak for within it.
struct Scope {
  bool InRange(int64_t stamp_ns) const { return range.Contains(stamp_ns); }

  // Returns the time from `since_ns` to the process's last event, or to
  // `until_ns`, if that is a stall: it is wholly seen, and it lasts a second
  // and twice as long as the longest of its kind that did end.
  StallSpan FindStall(int process, int64_t since_ns, int64_t longest_ended_ns,
                      int64_t until_ns = kMaxStampNs) const {
    constexpr int64_t kShortestNs = 1'000'000'000;
    const TimeSpan wait = {
        since_ns, std::min(until_ns, events.OfProcess(process).end_ns)};
    const bool is_stall = wait.length_ns() >= kShortestNs &&
                          wait.length_ns() / 2 >= longest_ended_ns &&
                          pairing.IsSeen(process, wait);
    return is_stall ? StallSpan{process, since_ns, wait.length_ns()}
                    : StallSpan();
  }

  // A message counts if it was sent in this range, and a run if it began in it.
  TimeSpan range;
  // It has no steps unless series are wanted.
  TimeGrid grid;
  const PairingContext& pairing;
  const EventExtent& events;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_
