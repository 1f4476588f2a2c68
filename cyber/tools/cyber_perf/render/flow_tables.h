#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_

#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// These tables are on how messages lead to one another.

// Returns a table with a row for each of several chains, and then tables of
// their hops. A brief report has the hops of only one main path.
std::vector<Section> ChainSections(const Report& report, Detail detail);
Section ChainSection(const Report& report, const Chain& chain, Detail detail);
Section ReadersSection(const Report& report);
Section ServicesSection(const Report& report);
Section EdgesSection(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
