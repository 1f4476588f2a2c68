#ifndef CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_
#define CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace apollo {
namespace cyber {
namespace benchmarks {

struct TraceShape {
  int64_t lines;
  // Each sends at 10 Hz to 1 kHz, so fifty make 50,000 lines a second.
  int channels;
  // Half are writers' and half are readers'. The channels are dealt among them.
  int files;
};

// A trace as stock Cyber RT writes it, in a temporary directory that goes with
// this object. Periods jitter, latencies have a long tail, and one message in a
// thousand is lost. The same shape gives the same bytes.
class GeneratedTrace {
 public:
  explicit GeneratedTrace(TraceShape shape);
  ~GeneratedTrace();
  GeneratedTrace(const GeneratedTrace&) = delete;
  GeneratedTrace& operator=(const GeneratedTrace&) = delete;

  const std::string& directory() const { return directory_; }
  // A writer's, its reader's, the next writer's, and so on.
  const std::vector<std::string>& paths() const { return paths_; }
  // Without the opening stamps.
  int64_t lines() const { return lines_; }
  int64_t sent() const { return sent_; }
  int64_t received() const { return (lines_ - sent_) / 2; }

 private:
  std::string directory_;
  std::vector<std::string> paths_;
  int64_t lines_ = 0;
  int64_t sent_ = 0;
};

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_
