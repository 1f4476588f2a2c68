#ifndef CYBER_EXAMPLES_PIPELINE_FAULTS_TRUTH_H_
#define CYBER_EXAMPLES_PIPELINE_FAULTS_TRUTH_H_

#include <cstdint>
#include <fstream>
#include <mutex>
#include <string>

namespace apollo {
namespace cyber {
namespace examples {

// What the program itself reads from the kernel, without the recorder, so that
// a test can judge the trace by it.
struct Clocks {
  // Reads them for the calling thread.
  static Clocks Read();

  uint64_t wall_ns;
  // These two count from the thread's start. The time for which it was ready
  // and had no CPU is 0 if the kernel does not tell.
  uint64_t cpu_ns;
  uint64_t ready_ns;
};

// A file with one line of JSON for each call of a stage. Thread-safe.
class TruthLog {
 public:
  // With an empty path, the log is off.
  explicit TruthLog(const std::string& path);

  bool is_on() const { return is_on_; }

  // The thread that made the call must be the one to add it.
  void Add(const std::string& stage, uint64_t call, bool was_struck,
           const Clocks& begin, const Clocks& end);

 private:
  std::mutex mutex_;
  std::ofstream file_;
  const bool is_on_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_FAULTS_TRUTH_H_
