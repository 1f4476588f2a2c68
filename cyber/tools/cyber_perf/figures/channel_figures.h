#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/cadence.h"
#include "cyber/tools/cyber_perf/figures/consumer_figures.h"
#include "cyber/tools/cyber_perf/figures/loss_count.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/send_figures.h"
#include "cyber/tools/cyber_perf/figures/seq_gaps.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// The figures of one process that reads a channel.
struct ReaderFigures {
  struct Counts {
    int64_t received = 0;
    int64_t history = 0;
    int64_t duplicates = 0;
    // These had no send, though no process was just starting or stopping.
    int64_t unexplained = 0;
    Histogram latency;
    WorstSample worst;
  };

  // Returns whether it has had receipts, but not one of them has a send.
  bool IsNeverPaired() const {
    return has_unexplained && first_arrival_ns == kMaxStampNs;
  }

  // It is -1 until the process has had a fact.
  int process = -1;
  // These two hold for the whole trace, whatever the range.
  int64_t first_arrival_ns = kMaxStampNs;
  bool has_unexplained = false;
  Counts counts;
  LossCount loss;
  // These misses count once it receives again.
  TimeSeries undecided_over_time;
  // The sends that it has missed since its last arrival, and the time from that
  // arrival to the last of them.
  int64_t trailing_misses = 0;
  TimeSpan trailing;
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
      : scope_(scope),
        name_(name),
        latency_over_time_(scope.detailing_of(name).grid),
        missed_over_time_(grid()),
        sends_(scope, grid()),
        consumers_(scope) {}

  void Add(const fact::Send& send) { sends_.Add(send); }
  void Add(const fact::Delivery& delivery);
  void Add(const fact::UnpairedReceipt& unpaired);
  void Add(const fact::RepeatedReceipt& repeat);
  void Add(const fact::Miss& miss);
  void Add(const fact::SendClosed& closed);

  // This comes after the facts, and before the figures are read.
  void Finish(const std::vector<fact::Subscription>& subscriptions);
  // Starts the figures anew, but remembers the messages in flight.
  void Reset();

  absl::string_view name() const { return name_; }
  const SendFigures& sends() const { return sends_; }
  const std::vector<ReaderFigures>& readers() const { return readers_; }
  ConsumerFigures& consumers() { return consumers_; }
  const ConsumerFigures& consumers() const { return consumers_; }
  const Counts& counts() const { return counts_; }
  const TimeSeries& latency_over_time() const { return latency_over_time_; }
  const TimeSeries& missed_over_time() const { return missed_over_time_; }
  // This holds for the whole trace, whatever the range.
  bool closed_sends_early() const { return closed_sends_early_; }

  // Returns the times between two stages that followed each other, or null.
  const Histogram* Between(TransPerf from, TransPerf to) const;

  // If no send was traced, returns the busiest reader, whose receipts then give
  // the channel's rate. Otherwise returns null.
  const ReaderFigures* StandInForWriter() const;

  // These find whether the channel's messages stopped before their recording
  // did, and whether a reader stopped receiving while the sends went on.
  StallSpan Silence() const;
  StallSpan SilenceOf(const ReaderFigures& reader) const;
  // The longest time in which a reader that had been made got no first message,
  // if that is more than joining takes.
  StallSpan deaf_start() const { return deaf_start_; }

 private:
  const TimeGrid& grid() const { return latency_over_time_.grid(); }
  ReaderFigures& ReaderOf(ReaderId id);
  void AddWithoutSend(const fact::Receipt& receipt, ReaderFigures* reader);
  void JudgeStartOf(const fact::Subscription& subscription);
  void CountStages(const StageStamps& stamps, StageSet stages);

  const Scope& scope_;
  const absl::string_view name_;
  TimeSeries latency_over_time_;
  TimeSeries missed_over_time_;
  bool closed_sends_early_ = false;
  int64_t last_unpaired_ns_ = kNoStamp;
  StallSpan deaf_start_;
  SendFigures sends_;
  std::vector<ReaderFigures> readers_;
  ConsumerFigures consumers_;
  Counts counts_;
  // Few pairs of stages occur, so each has its place here, counted from 1.
  std::vector<Histogram> between_stages_;
  std::array<std::array<uint8_t, kStageCount>, kStageCount> place_by_stages_ =
      {};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_FIGURES_H_
