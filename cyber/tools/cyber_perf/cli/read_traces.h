#ifndef CYBER_TOOLS_CYBER_PERF_CLI_READ_TRACES_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_READ_TRACES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Whether `name` matches one of `globs`, or there are none.
bool InScope(const std::vector<std::string>& globs, absl::string_view name);

// Analyze(), as every command runs it: narrowed to the names that match `globs`
// and with progress on a terminal. The report also warns of a glob that matches
// nothing, and of events that are waiting to be recovered.
bool ReadTraces(const std::vector<std::string>& paths,
                const std::vector<std::string>& globs, AnalysisOptions options,
                Report* report, std::string* error);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_READ_TRACES_H_
