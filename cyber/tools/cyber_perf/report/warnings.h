#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_

#include <vector>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/chain_plan.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// Adds a sentence on each thing that makes a figure uncertain, to a report that
// has its files and its figures. `stalls` is what DescribeStalls() gave for it.
void AddWarnings(const Merger& merger, const Figures& figures,
                 const ChainPlan& plan, bool has_unnamed,
                 const std::vector<StallNote>& stalls, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_WARNINGS_H_
