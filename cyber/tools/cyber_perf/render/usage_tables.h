#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_

// The parts of a text report on CPU time. They show nothing of a trace in which
// nothing was measured.

#include <ostream>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns whether the tasks deserve a column of CpuLoadCell().
bool HasCpuLoads(const std::vector<Task>& tasks);

// Returns "12.5%", ">=12.5%" if some runs were not measured, or "-".
std::string CpuLoadCell(const Task& task);

// `tasks` are those of TasksApart(). A brief table has no p99.
void PrintUsages(const Report& report, const std::vector<Task>& tasks,
                 bool brief, std::ostream& out);

void PrintStops(const Report& report, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_USAGE_TABLES_H_
