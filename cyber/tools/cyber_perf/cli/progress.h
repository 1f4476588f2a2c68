#ifndef CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_H_

#include <chrono>
#include <cstdint>

namespace apollo::cyber::perf {

// A line on standard error that shows how much has been read. It appears only
// on a terminal and only once the work is slow; the destructor erases it.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();

  void Update(uint64_t bytes_read, uint64_t bytes_total);

 private:
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_H_
