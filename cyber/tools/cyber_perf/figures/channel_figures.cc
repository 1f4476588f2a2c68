#include "cyber/tools/cyber_perf/figures/channel_figures.h"

namespace apollo::cyber::perf {

namespace {

// Fewer messages show no rhythm that could be said to stop.
constexpr int64_t kMinMessagesForSilence = 5;

}  // namespace

inline ReaderFigures& ChannelFigures::ReaderOf(ReaderId id) {
  if (id.index >= readers_.size()) {
    readers_.resize(id.index + 1);
  }
  readers_[id.index].process = id.process;
  return readers_[id.index];
}

void ChannelFigures::Add(const fact::Send& send) {
  has_sends_ = true;
  const bool counts = scope_.InRange(send.sent_ns);
  const bool follows_on = seq_gaps_.Add(send.process, send.seq, counts);
  if (counts) {
    sends_.Add(scope_.grid, send.process, send.sent_ns, send.seq, follows_on);
  }
}

__attribute__((flatten)) void ChannelFigures::Add(
    const fact::Delivery& delivery) {
  const fact::Send& send = delivery.send;
  if (!scope_.InRange(send.sent_ns)) {
    return;
  }
  const int64_t latency_ns = delivery.latency_ns();
  ReaderFigures& reader = ReaderOf(delivery.receipt.id.reader);
  ++reader.received;
  reader.latency.Add(latency_ns);
  reader.worst.Offer({latency_ns, send.sent_ns, send.seq, reader.process});
  latency_over_time_.Add(scope_.grid, send.sent_ns, latency_ns);
  counts_.close_calls += delivery.close_call ? 1 : 0;
  counts_.negative_latencies += latency_ns < 0 ? 1 : 0;

  // The writer's earlier stages count once for each send, when that is closed.
  const StageSet stages = delivery.stamps.stages();
  CountStages(delivery.stamps,
              stages.From(stages.Before(kFirstReaderStage).last()));
}

void ChannelFigures::Add(const fact::UnpairedReceipt& unpaired) {
  const fact::Receipt& receipt = unpaired.receipt;
  if (!scope_.InRange(receipt.arrived_ns)) {
    return;
  }
  if (unpaired.is_stray) {
    ++counts_.stray_stages;
    return;
  }
  ReaderFigures& reader = ReaderOf(receipt.id.reader);
  ++reader.received;
  reader.loss.AddUnpaired(receipt.seq);
  CountStages(unpaired.stamps, unpaired.stamps.stages());
  if (!has_sends_) {
    const bool follows_on = scope_.pairing.IsSeen(
        reader.process, {reader.cadence.last_ns(), receipt.arrived_ns});
    reader.cadence.Add(scope_.grid, reader.process, receipt.arrived_ns,
                       receipt.seq, follows_on);
    reader.seq_gaps.Add(reader.process, receipt.seq, /*counts=*/true);
  }
}

void ChannelFigures::Add(const fact::RepeatedReceipt& repeat) {
  counts_.repeated_receipts +=
      scope_.InRange(repeat.receipt.arrived_ns) ? 1 : 0;
}

void ChannelFigures::Add(const fact::Miss& miss) {
  if (scope_.InRange(miss.send.sent_ns)) {
    ReaderFigures& reader = ReaderOf(miss.reader);
    reader.loss.AddMiss(miss.send.seq);
    reader.last_arrival_ns = miss.last_arrival_ns;
  }
}

void ChannelFigures::Add(const fact::MissVerdict& verdict) {
  ReaderOf(verdict.reader).loss.AddVerdict(verdict.outcome);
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

void ChannelFigures::Reset() {
  seq_gaps_.ResetSkipped();
  sends_.Reset();
  counts_ = {};
  latency_over_time_ = {};
  between_stages_.clear();
  place_by_stages_ = {};
  for (ReaderFigures& reader : readers_) {
    reader.received = 0;
    reader.latency = {};
    reader.worst = {};
    reader.loss.ResetTotals();
    reader.cadence.Reset();
    reader.seq_gaps.ResetSkipped();
  }
}

const Histogram* ChannelFigures::Between(TransPerf from, TransPerf to) const {
  const int place = place_by_stages_[IndexOf(from)][IndexOf(to)];
  return place == 0 ? nullptr : &between_stages_[place - 1];
}

const Cadence& ChannelFigures::MessageCadence() const {
  const Cadence* cadence = &sends_;
  for (const ReaderFigures& reader : readers_) {
    if (!has_sends_ && reader.cadence.count() > cadence->count()) {
      cadence = &reader.cadence;
    }
  }
  return *cadence;
}

StallSpan ChannelFigures::Silence() const {
  const Cadence& cadence = MessageCadence();
  if (cadence.count() < kMinMessagesForSilence) {
    return {};
  }
  return scope_.FindStall(cadence.last_process(), cadence.last_ns(),
                          cadence.periods().max());
}

StallSpan ChannelFigures::SilenceOf(const ReaderFigures& reader) const {
  // A reader with unpaired receipts may have gone on receiving after all.
  if (reader.loss.undecided() < kMinMessagesForSilence ||
      reader.loss.totals().unpaired > 0) {
    return {};
  }
  return scope_.FindStall(reader.process, reader.last_arrival_ns,
                          sends_.periods().max(), sends_.last_ns());
}

}  // namespace apollo::cyber::perf
