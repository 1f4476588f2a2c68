#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_MODULE_NAME_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_MODULE_NAME_H_

#include <string>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Names what a command line of Apollo's mainboard runs: its dag without folder
// and extension, or the process group if it has several dags or none. Returns
// an empty string for any other command.
std::string ModuleOf(absl::string_view command);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_MODULE_NAME_H_
