#ifndef CYBER_TOOLS_CYBER_PERF_HTML_CHARTS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_CHARTS_H_

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/subjects.h"

namespace apollo::cyber::perf {

// Adds the charts of a subject, which must be one that the report has in
// detail.
void AddCharts(const Report& report, const SubjectSources& sources,
               page::Details* details);

// The distribution must have its histogram.
page::Histogram::Bins BinsOf(const Distribution& values);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_CHARTS_H_
