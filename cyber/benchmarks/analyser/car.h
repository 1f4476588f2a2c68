#ifndef CYBER_BENCHMARKS_ANALYSER_CAR_H_
#define CYBER_BENCHMARKS_ANALYSER_CAR_H_

#include <cstdint>
#include <string>

namespace apollo {
namespace cyber {
namespace benchmarks {

// What happened in some stretch of a drive, as the generator knows it.
struct CarTruth {
  int64_t events = 0;
  int64_t sent = 0;
  int64_t received = 0;
  int64_t runs = 0;
  int64_t longest_latency_ns = 0;
};

struct Drive {
  int64_t length_ns;
  // These must exist. The first gets .data files, and the second the same
  // events in .trace files, with writer ids, causes and CPU times.
  std::string text_directory;
  std::string compact_directory;
  // The time that the second truth covers, from the start of the trace.
  int64_t window_begin_ns = 0;
  int64_t window_end_ns = 0;
};

struct DriveTruth {
  CarTruth whole;
  CarTruth window;
};

// Writes what an instrumented car records: 25 modules, and 300 channels from
// 100 Hz down to a map that is sent once, with callbacks and scheduler events.
// That is 44 million events an hour, in parts of 32 MiB of text. Timers begin
// chains of up to five channels. Times have long tails, and one message in
// 10,000 is lost. The same length gives the same bytes.
DriveTruth WriteCarTrace(const Drive& drive);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_ANALYSER_CAR_H_
