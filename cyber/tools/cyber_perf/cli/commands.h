#ifndef CYBER_TOOLS_CYBER_PERF_CLI_COMMANDS_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_COMMANDS_H_

#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Runs a command line, without the program's name, and returns its exit status.
int RunCommandLine(const std::vector<std::string>& arguments);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_COMMANDS_H_
