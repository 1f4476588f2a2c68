#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_

// Wording that findings, warnings and the outputs have in common.

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns the short name of the process that has `path`.
std::string LabelOf(const Report& report, const std::string& path);

// Returns "+1.234 s", counted from the report's origin.
std::string RelativeTime(const Report& report, int64_t stamp_ns);

// Returns "seq 7 at +1.234 s".
std::string SeqAndTime(const Report& report, const Worst& worst);

struct StallNote {
  std::string subject;  // The channel or the task.
  int64_t length_ns;
  std::string text;
};

// Returns a sentence for each Stall in the report, the longest first.
std::vector<StallNote> DescribeStalls(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_PHRASES_H_
