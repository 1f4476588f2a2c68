#ifndef CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/cli/usage.h"
#include "cyber/tools/cyber_perf/render/text_report.h"
#include "cyber/tools/cyber_perf/report/options.h"

namespace apollo::cyber::perf {

// A command line that has been parsed and checked.
struct Invocation {
  // If `help` or `version` is set, `command` may be null and the fields below
  // are not filled in.
  const Command* command = nullptr;
  bool help = false;
  bool version = false;

  std::vector<std::string> paths;
  // This is one of the command's formats, or empty if it has none.
  std::string format;
  std::string out;
  std::string budget;
  // These come from --horizon, --clock-offset, --from, --to, --chain, --seq and
  // --at.
  AnalysisOptions options;
  std::vector<std::string> name_globs;
  // The paths, and the flags that choose chains and names, quoted for a shell.
  std::string arguments_for_other_times;
  ReportArguments report_arguments;
  bool verbose = false;
  double threshold = 0;  // 0.1 is 10%.
  Duration interval;
  int count = 0;  // 0 sets no limit.
};

// `arguments` excludes the program's name. An error says what is wrong, what
// may have been meant, and where to find help. Not thread-safe.
absl::StatusOr<Invocation> ParseInvocation(
    const std::vector<std::string>& arguments);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_
