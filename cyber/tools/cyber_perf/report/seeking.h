#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_SEEKING_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_SEEKING_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/excerpt.h"

namespace apollo::cyber::perf {

// Analyses an excerpt of the trace, or all of it if that is null.
using Analysis = std::function<absl::StatusOr<Report>(const AnalysisOptions&,
                                                      const Excerpt*)>;

// Returns the analysis of an excerpt, if the options allow one and it proves
// enough, and otherwise that of the whole trace. With an observer, it analyses
// only once. The clocks must have been aligned.
absl::StatusOr<Report> AnalyzeWithSeeking(const Catalog& catalog,
                                          AnalysisOptions options,
                                          const Analysis& analyze);

// Returns a sentence on what was read for a report that has an `excerpt`.
std::string DescribeExcerpt(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_SEEKING_H_
