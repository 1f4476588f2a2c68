#ifndef CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_

#include <cstddef>
#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

enum class Action {
  kReport,
  kExplain,
  kExport,
  kDiff,
  kCheck,
  kTop,
  kConvert,
  kRecover
};

// Describes how a command is called. The parser and the help both read this.
struct Command {
  static constexpr size_t kOneOrMore = 0;

  struct Example {
    std::string purpose;
    std::string arguments;
  };

  Action action;
  std::string name;
  std::string synopsis;
  std::string summary;
  size_t path_count;
  std::vector<std::string> flags;
  std::vector<std::string> required_flags;
  // --format takes these values. The first is the default.
  std::vector<std::string> formats;
  std::vector<Example> examples;
  // These replace the descriptions of flags that mean something else here.
  std::map<std::string, std::string> flag_descriptions = {};
};

const std::vector<Command>& Commands();

// Returns a flag as the command takes it, such as "--out=FILE".
std::string FlagWithValue(const Command& command, const std::string& name);

// Prints the help of `command`, or of the whole program if `command` is null.
void PrintHelp(const Command* command, std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_USAGE_H_
