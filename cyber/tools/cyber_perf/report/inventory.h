#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_

#include <vector>

#include "cyber/tools/cyber_perf/report/report_writer.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

// Fills in the processes, the clock steps, and the marks that are in range.
void FillOutline(const Catalog& catalog, const std::vector<TimelineStep>& steps,
                 const Scope& scope, Report* report);

// Fills in the files, and warns of their defects and of the clock steps.
void FillFiles(const Catalog& catalog, const Scope& scope,
               ReportWriter* writer);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_INVENTORY_H_
