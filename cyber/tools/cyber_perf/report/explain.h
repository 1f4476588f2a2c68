#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAIN_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAIN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Explains the message or the run that `options.causes->question` asks for,
// which must be set: one of the options' chain if they have one, or of the
// question's name. It reads the traces as Analyze() does. Besides that
// function's errors, it is one if there is no such message or run.
absl::StatusOr<Explanation> Explain(const std::vector<std::string>& paths,
                                    AnalysisOptions options);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_EXPLAIN_H_
