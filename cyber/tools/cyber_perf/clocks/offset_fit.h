#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_OFFSET_FIT_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_OFFSET_FIT_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/clocks/corridor.h"
#include "cyber/tools/cyber_perf/trace/machine_clock.h"

namespace apollo::cyber::perf {

// The offset of a clock over time. All times are on that clock.
struct OffsetFit {
  struct Piece {
    OffsetLine line;
    // It holds if the clocks run evenly between and beyond the limits.
    ErrorBound error;
  };

  const Piece& PieceAt(int64_t stamp_ns) const;
  int64_t OffsetAt(int64_t stamp_ns) const {
    return PieceAt(stamp_ns).line.At(stamp_ns);
  }

  // They follow one another without a jump, and there is at least one.
  std::vector<Piece> pieces;
  // What the shortest delays of the two ways usually add up to. It is negative
  // if messages contradict one another.
  int64_t round_trip_ns = 0;
  // The drift changed within each of these, and there are no limits to say how.
  std::vector<TimeSpan> unclear;
};

// Fits as few lines as it takes to run midway between floors and ceilings. That
// is the truth if the two ways are alike. The error bounds do not assume it.
// `limits` must have both kinds, in the order of time. The pieces cover `life`.
OffsetFit FitBothWays(absl::Span<const OffsetLimit> limits, TimeSpan life);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_OFFSET_FIT_H_
