#ifndef CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_

#include <ostream>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Writes one page that needs no other file and no network. For the charts,
// `report` must have been made with AnalysisOptions::detailed.
void PrintHtmlReport(const Report& report, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_
