#ifndef CYBER_TOOLS_CYBER_PERF_HTML_REPORT_PAGE_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_REPORT_PAGE_H_

#include <string>

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/room.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// The flags and paths, quoted for a shell, that end the commands which a page
// gives for what it does not hold.
struct PageCommands {
  // These read the same time, with all names.
  std::string same_time;
  // These read the same names and chains, at all times.
  std::string same_names;
};

// `report` must have been made with AnalysisOptions::for_page. Where `room`
// runs out, the page leaves out the least interesting details and rows, and
// says so.
page::Page PageOf(const Report& report, const PageCommands& commands,
                  Room room = Room());

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_REPORT_PAGE_H_
