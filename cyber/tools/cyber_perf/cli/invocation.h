#ifndef CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_

#include <string>
#include <vector>

#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/cli/usage.h"
#include "cyber/tools/cyber_perf/report/options.h"

namespace apollo::cyber::perf {

// A command line that has been understood.
struct Invocation {
  // Null only with `help` or `version`, either of which leaves the rest unset.
  const Command* command = nullptr;
  bool help = false;
  bool version = false;

  std::vector<std::string> paths;
  // One of the command's formats, if it has any.
  std::string format;
  std::string out;
  std::string budget;
  // With the horizon, the range and the chains.
  AnalysisOptions options;
  // The globs of --name.
  std::vector<std::string> names;
  bool verbose = false;
  // As a fraction of 1.
  double threshold = 0;
  Duration interval;
  // 0 means no end.
  int count = 0;
};

// `arguments` excludes the program's name. On a wrong call, returns false and
// says in `error` what is wrong and, where it can tell, what was meant.
// Not thread-safe.
bool ParseInvocation(const std::vector<std::string>& arguments,
                     Invocation* invocation, std::string* error);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_INVOCATION_H_
