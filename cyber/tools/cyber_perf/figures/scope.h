#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/trace/event_extent.h"

namespace apollo::cyber::perf {

// The largest of some samples, and which one it was.
struct WorstSample {
  bool empty() const { return process < 0; }
  // Returns whether it is the new worst.
  bool Offer(const WorstSample& sample) {
    const bool is_worse = sample.value_ns > value_ns;
    if (is_worse) {
      *this = sample;
    }
    return is_worse;
  }

  int64_t value_ns = INT64_MIN;
  int64_t at_ns = 0;
  uint64_t seq = 0;
  int process = -1;
};

// A silence, a run or a wait that had not ended when its process's events did,
// and that is too long to be chance. A length of 0 means that there is none.
struct StallSpan {
  // Keeps the longer of the two.
  void Offer(const StallSpan& other) {
    if (other.length_ns > length_ns) {
      *this = other;
    }
  }

  int process = 0;
  int64_t since_ns = 0;
  int64_t length_ns = 0;
};

// A part of some figure's time that the trace cannot speak for.
struct UnseenTime {
  // It is from 0 to 1, and above 0 however short the time is.
  double share = 0;
  // The longest of the blind spans, if there is any, cut to the range.
  int process = 0;
  fact::BlindSpan longest = {};
};

// What a channel, a reader, a task or a chain gets besides its plain figures.
struct Detailing {
  bool has_histograms = false;
  // It has no steps unless series are wanted.
  TimeGrid grid = {};
};

// The time that figures cover, and what the trace can speak for within it.
struct Scope {
  bool InRange(int64_t stamp_ns) const { return range.Contains(stamp_ns); }
  const Coverage& coverage() const { return pairing.coverage; }
  // Returns the time that the report at hand covers.
  TimeSpan Covered() const { return window.value_or(range); }

  // Returns the part of the range in which a process is taken to have lived.
  TimeSpan LifeOf(int process) const;
  // Returns how much of that is seen. Loads divide by this.
  int64_t SeenNs(int process) const {
    return coverage().SeenNs(process, LifeOf(process));
  }

  // Returns the time from `since_ns` to the process's end, or to `until_ns`, if
  // that is a stall: it is wholly seen, too long for a shutdown, and twice as
  // long as the longest of its kind that did end.
  StallSpan FindStall(int process, int64_t since_ns, int64_t longest_ended_ns,
                      int64_t until_ns = kMaxStampNs) const;

  // Sums up the blind spans of some processes within the range, or those that
  // `counts` accepts.
  UnseenTime UnseenOf(
      const std::vector<int>& processes,
      const std::function<bool(int process, const fact::BlindSpan&)>& counts =
          nullptr) const;

  // A message counts if it was sent in this range, and a run if it began in it.
  TimeSpan range;
  // The name of a chain is its channels, joined by commas.
  std::function<Detailing(absl::string_view name)> detailing_of;
  const PairingContext& pairing;
  // In a live view, this is the time that the report at hand covers.
  std::optional<TimeSpan> window = std::nullopt;
  // There, it is also the present time, which runs on while no event comes.
  int64_t now_ns = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_SCOPE_H_
