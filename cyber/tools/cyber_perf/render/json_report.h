#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_

#include <string>

#include "cyber/tools/cyber_perf/analysis/report.pb.h"

namespace apollo {
namespace cyber {
namespace perf {

enum class JsonLayout { kIndented, kCompact };

// Protobuf's JSON mapping, with the proto's own field names and zero values.
std::string ToJson(const Report& report, JsonLayout layout);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
