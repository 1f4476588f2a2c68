#ifndef CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_
#define CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

struct TraceShape {
  int64_t lines;
  // Each channel sends at 10 Hz to 1 kHz, so fifty make 50,000 lines a second.
  int channels;
  // Half of the files belong to writers and half to readers. The channels are
  // spread over them.
  int files;
};

// Generates a trace as stock Cyber RT writes it, in a temporary directory that
// is removed with this object. Periods jitter, latencies have a long tail, and
// one message in a thousand is lost. The same shape gives the same bytes.
class GeneratedTrace {
 public:
  explicit GeneratedTrace(TraceShape shape);

  const std::string& directory() const { return directory_.path(); }
  // Each writer's file is followed by that of its reader.
  const std::vector<std::string>& paths() const { return paths_; }
  // The count leaves out the opening stamps.
  int64_t lines() const { return lines_; }
  int64_t sent() const { return sent_; }
  int64_t received() const { return (lines_ - sent_) / 2; }

 private:
  const test_support::TemporaryDirectory directory_;
  std::vector<std::string> paths_;
  int64_t lines_ = 0;
  int64_t sent_ = 0;
};

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_ANALYSER_GENERATED_TRACE_H_
