#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_

#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Copies the figures into a report whose processes are filled in already, and
// suggests chains along `edges`. Loads are over `window` if it is given, and
// otherwise over the time of the events.
void AddFigures(const Figures& figures, const std::vector<fact::Edge>& edges,
                std::optional<TimeSpan> window, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
