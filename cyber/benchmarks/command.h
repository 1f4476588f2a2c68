#ifndef CYBER_BENCHMARKS_COMMAND_H_
#define CYBER_BENCHMARKS_COMMAND_H_

#include <string>
#include <vector>

namespace apollo {
namespace cyber {
namespace benchmarks {

struct CommandResult {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_mib = 0;
  std::string output;
};

// Runs a program, found on PATH, to its end. Ends the benchmark if it fails.
CommandResult RunCommand(std::vector<std::string> arguments);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_COMMAND_H_
