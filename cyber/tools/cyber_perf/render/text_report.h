#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_

#include <ostream>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// kBrief prints only the most important rows of a long table.
enum class Detail { kBrief, kFull };

// Prints the findings, the warnings, and then a table for each kind of figure
// that the report has.
void PrintTextReport(const Report& report, Detail detail, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
