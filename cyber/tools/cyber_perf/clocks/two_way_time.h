#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_TWO_WAY_TIME_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_TWO_WAY_TIME_H_

// Messages bound an offset only while they go both ways. Before, after and in
// between, a clock may be slewed without a message showing it.

#include <vector>

#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/clocks/corridor.h"
#include "cyber/tools/cyber_perf/clocks/offset_fit.h"

namespace apollo::cyber::perf {

// Returns the spans in which there are both floors and ceilings, in the order
// of time, as `limits` must be. If those are a sample, `looks` says where it
// was taken, and a pause counts only if a whole look lies within it.
std::vector<TimeSpan> TwoWaySpans(absl::Span<const OffsetLimit> limits,
                                  absl::Span<const TimeSpan> looks);

// Returns the pieces of `fit`, cut up further, with bounds that allow for any
// drift up to kMaxDrift outside of `two_way`. If that is empty, nothing is
// bounded.
std::vector<OffsetFit::Piece> AllowForUnseenDrift(
    const OffsetFit& fit, absl::Span<const TimeSpan> two_way);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_TWO_WAY_TIME_H_
