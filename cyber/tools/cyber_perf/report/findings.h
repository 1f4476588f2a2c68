#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_FINDINGS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_FINDINGS_H_

#include <vector>

#include "cyber/tools/cyber_perf/report/explainer.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns whether at most a fifth of its periods are gaps. Only then is a gap
// worth a mention.
inline bool KeepsARate(const Channel& channel) {
  return channel.gap_count() * 5 <= channel.period().count();
}

// Adds the findings and the notes to a report that is otherwise complete.
// `stalls` is what DescribeStalls() gave for it.
void AddFindings(const std::vector<StallNote>& stalls,
                 const Explainer* explainer, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_FINDINGS_H_
