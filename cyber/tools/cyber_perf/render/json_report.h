#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_

#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

enum class JsonLayout { kIndented, kCompact };

// Protobuf's JSON mapping, with the proto's own field names and zero values.
std::string ToJson(const Report& report, JsonLayout layout);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
