#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_SCOPE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_SCOPE_H_

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/time_series.h"
#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/timeline.h"

namespace apollo::cyber::perf {

class Observer;

// No real stamp is negative.
constexpr int64_t kNoStamp = -1;

// What every tracker needs to know of the analysis that it is part of.
struct Scope {
  struct ProcessView {
    std::string path;
    BlindSpans blind;
    // Its last event, if it has ended.
    int64_t end_ns = kMaxStampNs;
  };

  bool Counts(int64_t stamp_ns) const {
    return stamp_ns >= from_ns && stamp_ns <= to_ns;
  }
  bool detailed() const { return grid.steps > 0; }

  int64_t horizon_ns = 0;
  int64_t from_ns = 0;
  int64_t to_ns = kMaxStampNs;
  TimeGrid grid;
  Observer* observer = nullptr;
  std::vector<ProcessView> processes;
};

// How soon trackers give up waiting for further events.
enum class Patience {
  kFull,        // After the horizon.
  kSaveMemory,  // Sooner, for what is complete and far behind the newest.
  kLive,        // As soon as a thing is complete.
  kNone,        // The trace has ended.
};

// The largest of some samples, and which one it was.
struct WorstSample {
  void Offer(const WorstSample& sample) {
    if (sample.value_ns > value_ns) {
      *this = sample;
    }
  }

  int64_t value_ns = std::numeric_limits<int64_t>::min();
  int64_t at_ns = 0;
  uint64_t seq = 0;
  // -1 until there is a sample.
  int process = -1;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_SCOPE_H_
