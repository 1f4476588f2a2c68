#ifndef CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

enum class Action { kReport, kExport, kDiff, kCheck, kTop, kRecover };

// How a command is called. Both the parser and the help are driven by this.
struct Command {
  struct Example {
    std::string purpose;
    std::string arguments;
  };

  Action action;
  std::string name;
  std::string synopsis;
  std::string summary;
  // How many paths it takes; 0 stands for one or more.
  size_t paths;
  std::vector<std::string> flags;
  std::vector<std::string> required_flags;
  // The values of --format; the first is the default.
  std::vector<std::string> formats;
  std::vector<Example> examples;
};

const std::vector<Command>& Commands();

// Prints the help of one command or, given null, of the program.
void PrintHelp(const Command* command, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_
