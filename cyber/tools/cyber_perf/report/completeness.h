#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_COMPLETENESS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_COMPLETENESS_H_

#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// The parts of a Report that say how much of the system the trace has seen.

// Fills in the recordings, the blind spans, and how each process began and
// ended. The report must have its processes.
void AddCoverage(const Scope& scope, Report* report);

// Sums up what is missing, in a report that has its files and its figures.
void AddCompleteness(const Catalog& catalog, const Scope& scope,
                     Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_COMPLETENESS_H_
