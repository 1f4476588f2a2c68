#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_TABLE_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Returns its `module`, or its label if no .meta file gives one.
const std::string& ModuleNameOf(const Process& process);

// Returns a row for each module that has figures or faults in the report and
// matches one of `globs`, if there are any. The worst comes first, and
// About::name is its name. A system of one module gets no row.
Section ModulesSection(const Report& report,
                       const std::vector<std::string>& globs);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_TABLE_H_
