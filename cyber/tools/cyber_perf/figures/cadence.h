#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_

#include <cstdint>
#include <optional>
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

  Cadence() = default;
  explicit Cadence(TimeGrid grid) : over_time_(grid), rate_over_time_(grid) {}

  // Takes every message, in range or not. `follows_on` is false if messages may
  // be missing just before this one.
  void Add(const Scope& scope, int64_t stamp_ns, uint64_t seq,
           bool follows_on) {
    const TimeSpan span = {last_ns_, stamp_ns};
    if (scope.InRange(stamp_ns)) {
      ++count_;
      over_time_.Add({stamp_ns});
    }
    if (follows_on && last_ns_ != kNoStamp && !span.empty()) {
      if (scope.InRange(last_ns_) && scope.InRange(stamp_ns)) {
        AddPeriod({last_ns_, last_seq_, span.length_ns()});
      } else {
        OfferSilence(span.Within(scope.range), last_seq_);
      }
      rate_over_time_.AddPeriod(span);
      last_period_ns_ = span.length_ns();
    }
    last_ns_ = stamp_ns;
    last_seq_ = seq;
  }

  // Notes a time without messages that lacks one at its start or end, or both.
  // Finish() counts it as a period if it is longer than they usually are.
  void OfferSilence(TimeSpan span, uint64_t after_seq);
  void Finish();

  // Forgets the figures, but not the last message.
  void Reset();

  int64_t count() const { return count_; }
  const Histogram& periods() const { return periods_; }
  const TimeSeries& over_time() const { return over_time_; }
  const RateSeries& rate_over_time() const { return rate_over_time_; }
  int64_t last_ns() const { return last_ns_; }
  uint64_t last_seq() const { return last_seq_; }

  // Returns 0 if no time lies between the messages. A live view may be shorter
  // than a period, so there the last period stands until a message is overdue.
  double RateHz(const Scope& scope) const;
  // Does the same, but leaves out the silences.
  double ActiveRateHz(const Scope& scope) const;
  // Returns a period that few exceed, or 0 if there has been none.
  int64_t LongPeriodNs() const;

  // A gap is a period of more than 1.5 times the median.
  int64_t CountGaps() const { return periods_.CountAbove(GapLimitNs()); }
  // Returns up to kMaxGaps, the longest first.
  std::vector<Period> LongestGaps() const;
  static constexpr size_t kMaxGaps = 10;

 private:
  struct Silence {
    Period period;
    int64_t previous_period_ns;
  };

  void AddPeriod(const Period& period) {
    periods_.Add(period.length_ns);
    if (longest_.size() < kMaxGaps ||
        period.length_ns > longest_.back().length_ns) {
      KeepAmongLongest(period);
    }
  }
  void KeepAmongLongest(const Period& period);
  int64_t GapLimitNs() const;

  int64_t last_ns_ = kNoStamp;
  uint64_t last_seq_ = 0;
  int64_t last_period_ns_ = 0;
  int64_t count_ = 0;
  Histogram periods_;
  // The longest comes first. Which of them are gaps is known only at the end.
  std::vector<Period> longest_;
  TimeSeries over_time_;
  RateSeries rate_over_time_;
  std::vector<Silence> offered_;
  // So many of `periods_` are silences, which no message ends.
  int64_t silences_ = 0;
  double silent_ns_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CADENCE_H_
