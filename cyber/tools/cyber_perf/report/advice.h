#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_ADVICE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_ADVICE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/event/recovery.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Calls Analyze() for the channels and tasks that match `globs`, or for all if
// there is no glob; `options.name_filter` is ignored. Then it adds advice on
// what to type next. The report warns of each glob that matches nothing, and of
// events that `cyber_perf recover` could add to the traces. An error suggests a
// channel if a chain seems to misspell one.
absl::StatusOr<Report> AnalyzeWithAdvice(const std::vector<std::string>& paths,
                                         const std::vector<std::string>& globs,
                                         AnalysisOptions options);

// Names a dead process as a report does.
std::string ModuleNameOf(const event::Orphan& orphan);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_ADVICE_H_
