#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/scope.h"

namespace apollo::cyber::perf {

// The rate, the periods and the gaps of a stream of messages.
class Cadence {
 public:
  struct Period {
    // The stamp and the seq of the message that began it.
    int64_t at_ns;
    uint64_t after_seq;
    int64_t length_ns;
  };

  // `follows_on` is false if messages may be missing just before this one.
  void Add(const TimeGrid& grid, int process, int64_t stamp_ns, uint64_t seq,
           bool follows_on) {
    ++count_;
    over_time_.Add(grid, stamp_ns);
    const int64_t period_ns = stamp_ns - last_ns_;
    if (follows_on && last_ns_ != kNoStamp && period_ns >= 0) {
      periods_.Add(period_ns);
      if (longest_.size() < kMaxGaps || period_ns > longest_.back().length_ns) {
        KeepAmongLongest({last_ns_, last_seq_, period_ns});
      }
    }
    last_process_ = process;
    last_ns_ = stamp_ns;
    last_seq_ = seq;
  }

  // Forgets the figures, but not the last message.
  void Reset();

  int64_t count() const { return count_; }
  const Histogram& periods() const { return periods_; }
  const TimeSeries& over_time() const { return over_time_; }
  int last_process() const { return last_process_; }
  int64_t last_ns() const { return last_ns_; }

  // Returns 0 if no time lies between the messages.
  double RateHz() const;

  // A gap is a period of more than 1.5 times the median.
  int64_t CountGaps() const { return periods_.CountAbove(GapLimitNs()); }
  // Returns up to ten, the longest first.
  std::vector<Period> LongestGaps() const;

 private:
  static constexpr size_t kMaxGaps = 10;

  void KeepAmongLongest(const Period& period);
  int64_t GapLimitNs() const;

  int last_process_ = 0;
  int64_t last_ns_ = kNoStamp;
  uint64_t last_seq_ = 0;
  int64_t count_ = 0;
  Histogram periods_;
  // The longest comes first. Which of them are gaps is known only at the end.
  std::vector<Period> longest_;
  TimeSeries over_time_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_
