#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// These tables are on how messages lead to one another.

// This has rows only if the report follows several main paths.
Section MainPathsSection(const Report& report);
Section ChainSection(const Report& report, const Chain& chain, Detail detail);
Section ReadersSection(const Report& report);
Section ServicesSection(const Report& report);
Section EdgesSection(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
