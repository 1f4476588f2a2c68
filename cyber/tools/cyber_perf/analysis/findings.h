#ifndef CYBER_TOOLS_CYBER_PERF_ANALYSIS_FINDINGS_H_
#define CYBER_TOOLS_CYBER_PERF_ANALYSIS_FINDINGS_H_

#include "cyber/tools/cyber_perf/analysis/report.pb.h"

namespace apollo {
namespace cyber {
namespace perf {

// Adds the findings and the notes to a report that is otherwise complete.
void AddFindings(Report* report);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_ANALYSIS_FINDINGS_H_
