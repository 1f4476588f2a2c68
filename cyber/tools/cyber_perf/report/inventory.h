#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_

// The parts of a Report that say what was read.

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// Fills in the processes, the clock steps, and the marks that lie in `range`.
void AddOutline(const Catalog& catalog, const std::vector<TimelineStep>& steps,
                TimeSpan range, Report* report);

// Fills in the files, with what the merger has met in them.
void AddFiles(const Merger& merger, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_
