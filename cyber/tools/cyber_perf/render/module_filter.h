#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_FILTER_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_FILTER_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Narrows a report, for its text alone, to the modules that match one of
// `globs`. It keeps the channels that they write or read, their readers, tasks,
// processors and files, and the chains, edges and services on those channels.
// No figure changes, the findings and the warnings stay, and `selection` says
// so. Without globs it does nothing.
//
// If a glob matches no module, it fails and leaves the report as it was.
absl::Status KeepModules(const std::vector<std::string>& globs, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_MODULE_FILTER_H_
