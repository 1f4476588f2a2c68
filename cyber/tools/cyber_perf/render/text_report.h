#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_

#include <ostream>

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Prints the findings, the warnings, and then a table for each kind of figure
// that the report has.
void PrintTextReport(const Report& report, Detail detail, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
