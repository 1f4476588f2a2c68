#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CAUSE_PHRASES_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CAUSE_PHRASES_H_

// The words for a step and for a cause. Findings and `explain` share them.

#include <string>

#include "cyber/tools/cyber_perf/explain/step.h"
#include "cyber/tools/cyber_perf/explain/verdict.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns the task, or the channel for a transport or an unknown task.
std::string StageOf(const TracedStep& step);

// Returns what went wrong, without figures: "fusion was preempted".
std::string NameCause(const Report& report, const TracedStep& step,
                      StepKind kind);

// Returns the cause in one or two sentences. `step` is that of the verdict.
std::string DescribeCause(const Report& report, const TracedStep& step,
                          const Verdict& verdict);

// Returns what a step was, with its time: "fusion computed for 6.00 ms".
std::string DescribeStep(const Report& report, const TracedStep& step);

// These are for a process that has an `early_end`, and one with a stop.
Cause CauseOfEarlyEnd(const Report& report, const Process& process);
Cause CauseOfStop(const Report& report, const Process& process);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CAUSE_PHRASES_H_
