#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_

#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Copies the figures into a report whose processes are filled in already, with
// what each did not see, and suggests chains along `edges`.
void AddFigures(const Catalog& catalog, const Figures& figures,
                const std::vector<fact::Edge>& edges, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_FIGURE_FIELDS_H_
