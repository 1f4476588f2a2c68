#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_REPORT_PARTS_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_REPORT_PARTS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Returns a sentence on how much the trace holds, and what times count from.
std::string Summary(const Report& report);

// Returns the time that the report's events cover, without that between two
// recordings.
int64_t RecordedNs(const Report& report);

// Returns whether a finding has the warning word for word.
bool IsInAFinding(const Report& report, const std::string& warning);

// Returns the warnings, but for those that a finding has word for word.
std::vector<std::string> FurtherWarnings(const Report& report);

// Returns a line such as "--chain=/a,/b" for each suggestion that the report
// does not follow already.
std::vector<std::string> FurtherChains(const Report& report);

// Makes the report's tables in their order, one at a time. Some have no rows.
void ForEachSection(const Report& report, Detail detail,
                    const std::function<void(Section)>& consume);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_REPORT_PARTS_H_
