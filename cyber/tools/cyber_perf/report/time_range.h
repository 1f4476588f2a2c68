#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_TIME_RANGE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_TIME_RANGE_H_

// Turns the times of the options into stamps on the timeline of a catalog whose
// clocks have been aligned.

#include <cstdint>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// Returns the time from the first event to the last, or {0, 0} if no file has a
// stamp.
TimeSpan SpanOfEvents(const Catalog& catalog);

// Returns the stamp from which relative times count.
int64_t OriginOf(const AnalysisOptions& options, const Catalog& catalog);

int64_t StampOf(const TimeBound& bound, int64_t origin_ns);
TimeSpan RangeOf(const AnalysisOptions& options, int64_t origin_ns);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_TIME_RANGE_H_
