#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_UNKNOWN_USAGE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_UNKNOWN_USAGE_H_

// What the report says of the parts of a run that it does not know.

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/figures/usage_counts.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// These return what `cpu_time` lacks, and what `preempted_time` and
// `blocked_time` do. `noun` is "run", "callback" or "job". The report must have
// its processes.
Unseen CpuUnseen(const UsageCounts& counts, absl::string_view noun,
                 const Report& report);
Unseen OffCpuUnseen(const UsageCounts& counts, absl::string_view noun,
                    const Unseen& cpu_unseen, const Report& report);

// Returns whether so little of the time off a CPU is divided that the rest
// would give a false picture of preempted and blocked time.
bool IsMostlyUndivided(const UsageCounts& counts);

// Adds notes on the tasks and the readers whose parts are unknown.
void AddUsageNotes(Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_UNKNOWN_USAGE_H_
