#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CADENCE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CADENCE_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/time_series.h"

namespace apollo::cyber::perf {

class Channel;
class ReportWriter;

// The rate, the periods and the gaps of a stream of messages.
class Cadence {
 public:
  // `follows_on` is false if messages may be missing just before this one.
  void Add(const Scope& scope, int64_t stamp_ns, uint64_t seq,
           bool follows_on) {
    if (!scope.Counts(stamp_ns)) {
      return;
    }
    ++count_;
    over_time_.Add(scope.grid, stamp_ns);
    const int64_t period_ns = stamp_ns - last_ns_;
    if (follows_on && last_ns_ != kNoStamp && period_ns >= 0) {
      periods_.Add(period_ns);
      if (pauses_.size() < kMaxGaps || period_ns > pauses_.back().length_ns) {
        KeepPause({last_ns_, last_seq_, period_ns});
      }
    }
    last_ns_ = stamp_ns;
    last_seq_ = seq;
  }

  int64_t count() const { return count_; }
  int64_t last_ns() const { return last_ns_; }

  void Fill(const ReportWriter& writer, Channel* channel) const;

  // Forgets the figures, but not the last message.
  void Reset();

 private:
  static constexpr size_t kMaxGaps = 10;

  struct Pause {
    int64_t at_ns;
    uint64_t after_seq;
    int64_t length_ns;
  };

  void KeepPause(const Pause& pause);

  int64_t last_ns_ = kNoStamp;
  uint64_t last_seq_ = 0;
  int64_t count_ = 0;
  Histogram periods_;
  // The longest, longest first. Which are gaps is known only with the median.
  std::vector<Pause> pauses_;
  TimeSeries over_time_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CADENCE_H_
