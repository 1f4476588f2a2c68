#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/cadence.h"
#include "cyber/tools/cyber_perf/figures/loss_count.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/seq_gaps.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The figures of one process that reads a channel.
struct ReaderFigures {
  int process = 0;
  int64_t received = 0;
  Histogram latency;
  WorstSample worst;
  LossCount loss;
  // The last arrival before the misses that are undecided.
  int64_t last_arrival_ns = kNoStamp;
  // Until the channel has had a send, its rate is taken from the receipts.
  Cadence cadence;
  SeqGaps seq_gaps;
};

// The figures of one channel.
class ChannelFigures {
 public:
  struct Counts {
    int64_t close_calls = 0;
    int64_t negative_latencies = 0;
    int64_t repeated_receipts = 0;
    int64_t stray_stages = 0;
  };

  ChannelFigures(absl::string_view name, const Scope& scope)
      : scope_(scope), name_(name) {}

  void Add(const fact::Send& send);
  void Add(const fact::Delivery& delivery);
  void Add(const fact::UnpairedReceipt& unpaired);

  void Add(const fact::RepeatedReceipt& repeat);
  void Add(const fact::Miss& miss);
  void Add(const fact::MissVerdict& verdict);
  void Add(const fact::SendClosed& closed);

  // Starts the figures anew, but remembers the messages in flight.
  void Reset();

  absl::string_view name() const { return name_; }
  int64_t sent() const { return sends_.count(); }
  const SeqGaps& seq_gaps() const { return seq_gaps_; }
  const std::vector<ReaderFigures>& readers() const { return readers_; }
  const Counts& counts() const { return counts_; }
  const TimeSeries& latency_over_time() const { return latency_over_time_; }
  // These two hold for the whole trace, whatever the range.
  bool has_sends() const { return has_sends_; }
  bool closed_sends_early() const { return closed_sends_early_; }

  // Returns the times between two stages that followed each other, or null.
  const Histogram* Between(TransPerf from, TransPerf to) const;

  // Returns the cadence of the sends. Without sends, it is the busiest
  // reader's.
  const Cadence& MessageCadence() const;

  // These find whether the channel's messages stopped while their process went
  // on, and whether a reader stopped receiving while the sends went on.
  StallSpan Silence() const;
  StallSpan SilenceOf(const ReaderFigures& reader) const;

 private:
  ReaderFigures& ReaderOf(ReaderId id);
  void CountStages(const StageStamps& stamps, StageSet stages);

  const Scope& scope_;
  const absl::string_view name_;
  bool has_sends_ = false;
  bool closed_sends_early_ = false;
  SeqGaps seq_gaps_;
  Cadence sends_;
  std::vector<ReaderFigures> readers_;
  Counts counts_;
  TimeSeries latency_over_time_;

  // Few pairs of stages occur, so each has its place here, counted from 1.
  std::vector<Histogram> between_stages_;
  std::array<std::array<uint8_t, kStageCount>, kStageCount> place_by_stages_ =
      {};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_
