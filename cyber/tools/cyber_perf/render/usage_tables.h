#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_

// The parts of a report on CPU time. They show nothing of a trace in which
// nothing was measured.

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

// Returns whether the tasks deserve a column of CpuLoadCell().
bool HasCpuLoads(const std::vector<TaskRow>& tasks);

// Returns "12.5%", ">=12.5%" if some runs were not measured, or "-".
std::string CpuLoadCell(const Task& task);

// A brief table has no p99.
Section UsagesSection(const Report& report, const std::vector<TaskRow>& tasks,
                      Detail detail);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_
