#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_

#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// kSparse has no white space, and no field that is zero or empty.
enum class JsonLayout { kIndented, kSparse };

// Returns a message in protobuf's JSON mapping. Fields have the names that
// their .proto file gives them.
std::string ToJson(const google::protobuf::Message& message, JsonLayout layout);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_JSON_REPORT_H_
