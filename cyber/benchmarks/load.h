#ifndef CYBER_BENCHMARKS_LOAD_H_
#define CYBER_BENCHMARKS_LOAD_H_

// Offers events to the recorder at a steady rate, and measures what that costs.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cyber/event/perf_flow.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// The ids that one stage of a pipeline uses.
struct FlowIds {
  explicit FlowIds(int stage);

  uint64_t reader;
  uint64_t input;
  uint64_t second_input;
  uint64_t output;
};

constexpr int kEventsPerMessage = 5;

// Records a dispatch, its callback, and in that a send with two causes.
inline void RecordMessage(const FlowIds& ids, uint64_t seq) {
  const event::MessageId input = {ids.input, 1, seq};
  event::TraceDispatch(input);
  const event::CallbackScope callback(ids.reader, input);
  event::TraceUse({ids.second_input, 2, 3 * seq});
  event::TraceSend({ids.output, 3, seq});
}

struct Load {
  enum class Calls { kAddTransportEvent, kRecordMessage };

  int64_t events_per_second;
  int seconds;
  int threads = 1;
  int channels = 50;
  Calls calls = Calls::kAddTransportEvent;
  int bursts_per_second = 100;

  int64_t events() const { return events_per_second * seconds; }
};

enum Figure { kDropped, kIoPercent, kNsPerEvent, kPeakMib, kBytes, kFigures };

// Runs `measure` in a forked child, and returns its `count` figures.
std::vector<double> MeasureInChild(
    size_t count, const std::function<std::vector<double>()>& measure);

// Runs the load in a new process with a new trace. The result is indexed by
// Figure.
std::vector<double> MeasureLoad(const Load& load);

uint64_t CountLines(const std::string& path);

// Counts the events in a .trace file.
uint64_t CountCompactEvents(const std::string& path);

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_LOAD_H_
