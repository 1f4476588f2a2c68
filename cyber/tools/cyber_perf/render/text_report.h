#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

constexpr size_t kMaxShortReportLines = 150;

// What a text report must know of its command line.
struct ReportArguments {
  // The flags and the paths that give the same report again, quoted for a
  // shell.
  std::string same;
  // Those without --chain, --module and --name.
  std::string whole_system;
  // What KeepModules() was given, if the report has been through that.
  std::vector<std::string> module_globs = {};
};

// Both print the findings, the warnings, the modules, and then a table for each
// kind of figure that the report has.

// Prints at most kMaxShortReportLines, with the worst rows first. It counts
// what it leaves out, and says how to see that.
void PrintShortReport(const Report& report, const ReportArguments& arguments,
                      std::ostream& out);

// Prints everything, with channels and tasks in the order of their names.
void PrintFullReport(const Report& report, const ReportArguments& arguments,
                     std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_REPORT_H_
