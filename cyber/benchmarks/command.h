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

// Runs a program from PATH, and returns what it cost and what it wrote on
// stdout. Ends the benchmark if the program fails.
CommandResult RunCommand(const std::vector<std::string>& arguments);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_COMMAND_H_
