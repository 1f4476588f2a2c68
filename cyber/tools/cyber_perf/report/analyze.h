#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_ANALYZE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_ANALYZE_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Reads traces, and directories of them. That takes one pass, up to two
// more to find the ways of chains, and one more for a page. An unreadable file
// among good ones is a warning in the report.
//
// It is an error, with a line for each cause, if no trace can be read, a path
// does not exist, a limit is passed, or a chain names a channel that the trace
// lacks.
absl::StatusOr<Report> Analyze(const std::vector<std::string>& paths,
                               const AnalysisOptions& options);

// Gives a report on each recording among the traces, made as if the others were
// not there, together with its index. A chain may lack channels in some.
absl::Status AnalyzeEachRecording(
    const std::vector<std::string>& paths, const AnalysisOptions& options,
    const std::function<void(int recording, const Report&)>& consume);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_ANALYZE_H_
