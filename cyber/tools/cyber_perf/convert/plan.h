#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_PLAN_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_PLAN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// A part to convert. It may lack either of its files: a .meta file whose trace
// is gone still tells a report that something is missing.
struct ConversionJob {
  // These are the forms, plain or compressed, in which its trace is stored.
  std::vector<std::string> trace_forms;
  std::string meta;
  // The path of the new files, without their extensions.
  std::string stem;
};

struct ConversionPlan {
  std::vector<ConversionJob> jobs;
  // Has "PATH: cause" for each folder or file that has to be passed over.
  std::vector<std::string> errors;
};

// Finds what `paths` name, and where under `directory` each part goes. It reads
// pipes, since their new files are named after their opening stamps. It is an
// error if a path does not exist, if there is no trace, or if two parts would
// get the same name.
absl::StatusOr<ConversionPlan> PlanConversion(
    const std::vector<std::string>& paths, TraceFormat format,
    const std::string& directory);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_PLAN_H_
