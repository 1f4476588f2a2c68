#ifndef CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_

#include <ostream>

#include "cyber/tools/cyber_perf/html/page.pb.h"

namespace apollo::cyber::perf {

// Writes one file of HTML that needs no other file and no network.
void PrintPage(const page::Page& page, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_HTML_REPORT_H_
