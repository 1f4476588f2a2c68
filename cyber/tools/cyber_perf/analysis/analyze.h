#ifndef CYBER_TOOLS_CYBER_PERF_ANALYSIS_ANALYZE_H_
#define CYBER_TOOLS_CYBER_PERF_ANALYSIS_ANALYZE_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/analysis/options.h"
#include "cyber/tools/cyber_perf/analysis/report.pb.h"

namespace apollo {
namespace cyber {
namespace perf {

// Reads traces, and directories of them, in one pass. An unreadable file among
// good ones is a warning in the report.
//
// Returns false if no trace can be read, a path does not exist, a limit is
// passed, or a chain names a channel that the trace lacks. `error` then has a
// line for each cause, with no newline at its end.
bool Analyze(const std::vector<std::string>& paths,
             const AnalysisOptions& options, Report* report,
             std::string* error);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_ANALYSIS_ANALYZE_H_
