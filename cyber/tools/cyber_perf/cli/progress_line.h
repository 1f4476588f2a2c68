#ifndef CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_LINE_H_
#define CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_LINE_H_

#include <chrono>
#include <cstdint>

namespace apollo::cyber::perf {

// Shows on standard error how much has been read. The line appears only on a
// terminal, and only if reading takes a while. The destructor erases it.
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

#endif  // CYBER_TOOLS_CYBER_PERF_CLI_PROGRESS_LINE_H_
