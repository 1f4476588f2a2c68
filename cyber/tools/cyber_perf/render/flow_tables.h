#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_

// The sections of a text report on how messages lead to one another. Each
// prints nothing if the report has nothing for it.

#include <ostream>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// A brief report gives the hops of only the first of several main paths.
void PrintChains(const Report& report, bool brief, std::ostream& out);
void PrintConsumers(const Report& report, std::ostream& out);
void PrintServices(const Report& report, std::ostream& out);
void PrintEdges(const Report& report, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_FLOW_TABLES_H_
