#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_STALLS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_STALLS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

struct StallNote {
  std::string subject;  // The channel or the task.
  int64_t length_ns;
  std::string text;
};

// Returns a sentence for each Stall in the report, the longest first.
std::vector<StallNote> DescribeStalls(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_STALLS_H_
