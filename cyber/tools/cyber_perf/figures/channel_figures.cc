#include "cyber/tools/cyber_perf/figures/channel_figures.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

inline ReaderFigures& ChannelFigures::ReaderOf(ReaderId id) {
  if (id.index >= readers_.size()) {
    ReaderFigures blank;
    blank.undecided_over_time = TimeSeries(grid());
    blank.cadence = Cadence(grid());
    readers_.resize(id.index + 1, blank);
  }
  readers_[id.index].process = id.process;
  return readers_[id.index];
}

__attribute__((flatten)) void ChannelFigures::Add(
    const fact::Delivery& delivery) {
  const fact::Send& send = delivery.send;
  ReaderFigures& reader = ReaderOf(delivery.receipt.id.reader);
  reader.first_arrival_ns =
      std::min(reader.first_arrival_ns, delivery.receipt.arrived_ns);
  if (reader.trailing_misses > 0 && send.sent_ns >= reader.trailing.end_ns) {
    reader.trailing_misses = 0;
    reader.loss.DecideLost();
    missed_over_time_.Add(reader.undecided_over_time);
    reader.undecided_over_time.Clear();
  }
  if (!scope_.InRange(send.sent_ns)) {
    return;
  }
  const int64_t latency_ns = delivery.latency_ns();
  ++reader.counts.received;
  reader.counts.latency.Add(latency_ns);
  reader.counts.worst.Offer(
      {latency_ns, send.sent_ns, send.seq, reader.process});
  latency_over_time_.Add({send.sent_ns, latency_ns, send.seq});
  counts_.close_calls += delivery.close_call ? 1 : 0;
  counts_.negative_latencies += latency_ns < 0 ? 1 : 0;

  // The writer's earlier stages count once for each send, when that is closed.
  const StageSet stages = delivery.stamps.stages();
  CountStages(delivery.stamps,
              stages.From(stages.Before(kFirstReaderStage).last()));
}

void ChannelFigures::Add(const fact::UnpairedReceipt& unpaired) {
  using Kind = fact::UnpairedReceipt::Kind;
  ReaderFigures& reader = ReaderOf(unpaired.receipt.id.reader);
  if (unpaired.kind == Kind::kNoSend) {
    AddWithoutSend(unpaired.receipt, &reader);
  }
  if (!scope_.InRange(unpaired.receipt.arrived_ns)) {
    return;
  }
  switch (unpaired.kind) {
    case Kind::kStray:
      ++counts_.stray_stages;
      return;
    case Kind::kDuplicate:
      ++reader.counts.duplicates;
      return;
    case Kind::kHistory:
      ++reader.counts.history;
      break;
    case Kind::kNoSend:
      CountStages(unpaired.stamps, unpaired.stamps.stages());
      break;
  }
  ++reader.counts.received;
}

void ChannelFigures::AddWithoutSend(const fact::Receipt& receipt,
                                    ReaderFigures* reader) {
  const Coverage& coverage = scope_.coverage();
  const int64_t arrived_ns = receipt.arrived_ns;
  const bool counts = scope_.InRange(arrived_ns);
  last_unpaired_ns_ = std::max(last_unpaired_ns_, arrived_ns);
  // A message that was sent in the range may arrive after it, however late.
  if (arrived_ns >= scope_.range.begin_ns) {
    reader->loss.AddUnpaired(receipt.seq, counts);
  }
  if (coverage.RecordingOf(reader->process).steady.Contains(arrived_ns)) {
    reader->has_unexplained = true;
    reader->counts.unexplained += counts ? 1 : 0;
  }
  if (sends_.empty()) {
    const bool follows_on = coverage.IsSeen(
        reader->process, {reader->cadence.last_ns(), arrived_ns});
    reader->cadence.Add(scope_, arrived_ns, receipt.seq, follows_on);
    reader->seq_gaps.Add(reader->process, {receipt.writer, receipt.seq},
                         counts);
  }
}

void ChannelFigures::Add(const fact::RepeatedReceipt& repeat) {
  counts_.repeated_receipts +=
      scope_.InRange(repeat.receipt.arrived_ns) ? 1 : 0;
}

void ChannelFigures::Add(const fact::Miss& miss) {
  if (!scope_.InRange(miss.send.sent_ns)) {
    return;
  }
  ReaderFigures& reader = ReaderOf(miss.reader);
  reader.loss.AddMiss(miss.send.seq, miss.outcome);
  (miss.outcome == fact::Miss::kUndecided ? reader.undecided_over_time
                                          : missed_over_time_)
      .Add({miss.send.sent_ns});
  if (miss.is_trailing) {
    ++reader.trailing_misses;
    reader.trailing = {miss.last_arrival_ns, miss.send.sent_ns};
  }
}

void ChannelFigures::Add(const fact::SendClosed& closed) {
  closed_sends_early_ |= closed.is_early;
  if (scope_.InRange(closed.send.sent_ns)) {
    CountStages(closed.stamps, closed.stamps.stages());
  }
}

// Counts the time between each two consecutive ones of `stages`.
inline void ChannelFigures::CountStages(const StageStamps& stamps,
                                        StageSet stages) {
  TransPerf from = stages.first();
  for (const TransPerf to : stages.After(from)) {
    uint8_t& place = place_by_stages_[IndexOf(from)][IndexOf(to)];
    if (place == 0) {
      between_stages_.emplace_back();
      place = static_cast<uint8_t>(between_stages_.size());
    }
    between_stages_[place - 1].Add(stamps[to] - stamps[from]);
    from = to;
  }
}

void ChannelFigures::JudgeStartOf(const fact::Subscription& subscription) {
  const int process = subscription.process;
  const auto reader = absl::c_find_if(
      readers_,
      [&](const ReaderFigures& known) { return known.process == process; });
  // Callbacks without receipts mean that only scheduler events were recorded.
  if (reader != readers_.end() ? reader->has_unexplained
                               : subscription.has_callbacks) {
    return;
  }
  const Coverage& coverage = scope_.coverage();
  const TimeSpan unheard =
      TimeSpan{subscription.created_ns, reader != readers_.end()
                                            ? reader->first_arrival_ns
                                            : kMaxStampNs}
          .Within(coverage.LifeOf(process).span)
          .Within(sends_.SpanIn(coverage.LifeOf(process).recording))
          .Within(scope_.range);
  // Less than the longest period may hold no send at all.
  if (unheard.length_ns() - sends_.cadence().periods().max() >
          2 * coverage.RecordingOf(process).moment_ns &&
      coverage.IsWhole(process, unheard)) {
    deaf_start_.Offer({process, unheard.begin_ns, unheard.length_ns()});
  }
}

void ChannelFigures::Finish(
    const std::vector<fact::Subscription>& subscriptions) {
  sends_.Finish(last_unpaired_ns_);
  consumers_.Finish();
  for (const fact::Subscription& subscription : subscriptions) {
    if (!scope_.window) {
      JudgeStartOf(subscription);
    }
  }
  for (ReaderFigures& reader : readers_) {
    reader.cadence.Finish();
  }
}

void ChannelFigures::Reset() {
  sends_.Reset();
  consumers_.Reset();
  counts_ = {};
  latency_over_time_.Clear();
  missed_over_time_.Clear();
  between_stages_.clear();
  place_by_stages_ = {};
  for (ReaderFigures& reader : readers_) {
    reader.counts = {};
    reader.loss.ResetTotals();
    reader.cadence.Reset();
    reader.seq_gaps.ResetSkipped();
  }
}

const Histogram* ChannelFigures::Between(TransPerf from, TransPerf to) const {
  const int place = place_by_stages_[IndexOf(from)][IndexOf(to)];
  return place == 0 ? nullptr : &between_stages_[place - 1];
}

const ReaderFigures* ChannelFigures::StandInForWriter() const {
  const auto busiest =
      absl::c_max_element(readers_, [](const auto& a, const auto& b) {
        return a.cadence.count() < b.cadence.count();
      });
  return sends_.empty() && busiest != readers_.end() && busiest->process >= 0
             ? &*busiest
             : nullptr;
}

StallSpan ChannelFigures::Silence() const {
  const ReaderFigures* reader = StandInForWriter();
  if (reader == nullptr) {
    return sends_.silence();
  }
  const Cadence& cadence = reader->cadence;
  return cadence.count() < Activity::kRhythm
             ? StallSpan()
             : scope_.FindStall(reader->process, cadence.last_ns(),
                                cadence.periods().max());
}

StallSpan ChannelFigures::SilenceOf(const ReaderFigures& reader) const {
  // A reader with unpaired receipts may have gone on receiving after all.
  if (reader.trailing_misses < Activity::kRhythm ||
      reader.loss.totals().unpaired > 0) {
    return {};
  }
  return scope_.FindStall(reader.process, reader.trailing.begin_ns,
                          sends_.cadence().LongPeriodNs(),
                          reader.trailing.end_ns);
}

}  // namespace apollo::cyber::perf
