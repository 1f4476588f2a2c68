#include "cyber/tools/cyber_perf/report/channel_tracker.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cyber/tools/cyber_perf/report/message_feed.h"

namespace apollo::cyber::perf {

namespace {

// To save memory, a channel lets go of what is this many messages behind.
constexpr int64_t kMessagesKept = 512;

// Live, one process's events may reach the disk this much after another's.
constexpr int64_t kLiveLagNs = 200'000'000;
// Live, a send this near to a receipt is taken without waiting for a nearer.
constexpr int64_t kLiveNearNs = 50'000'000;

// Without a send to go by, two receipts of a seq are one only if this close.
constexpr int64_t kUnpairedTwinNs = 1'000'000;

bool MaySettleEarly(const ReceiptQueue& queue, int64_t age_ns,
                    Patience patience) {
  switch (patience) {
    case Patience::kSaveMemory:
      return queue.receipts().size() > kMessagesKept && !queue.has_repeats() &&
             queue.FrontIsComplete();
    case Patience::kLive:
      return (age_ns > kLiveLagNs || !queue.has_repeats()) &&
             queue.FrontIsComplete();
    default:
      return false;
  }
}

}  // namespace

ChannelTracker::ChannelTracker(std::string name, uint32_t index, bool shown,
                               const Scope& scope)
    : scope_(scope), name_(std::move(name)) {
  if (shown && scope.observer != nullptr) {
    feed_ = std::make_unique<MessageFeed>(name_, index, scope.observer);
  }
}

ChannelTracker::~ChannelTracker() = default;

ChannelReader* ChannelTracker::AddReader(int process) {
  readers_.push_back(std::make_unique<ChannelReader>());
  readers_.back()->process = process;
  return readers_.back().get();
}

int64_t ChannelTracker::held() const {
  int64_t held = sends_.size();
  for (const auto& reader : readers_) {
    held += reader->queue.receipts().size();
  }
  return held;
}

void ChannelTracker::Settle(int64_t now_ns, Patience patience) {
  for (const auto& reader : readers_) {
    SettleReceipts(now_ns, patience, reader.get());
  }
  const int64_t until = FirstSendToKeep(now_ns, patience);
  freed_early_ |=
      patience == Patience::kSaveMemory && until > sends_.begin_index();
  RetireSends(until);
  if (feed_ && patience == Patience::kNone) {
    for (const auto& reader : readers_) {
      feed_->Judged(reader->process, LossLedger::Verdict::kNone);
    }
  }
}

__attribute__((flatten)) void ChannelTracker::SettleReceipts(
    int64_t now_ns, Patience patience, ChannelReader* reader) {
  for (Ring<Receipt>& receipts = reader->queue.receipts(); !receipts.empty();
       receipts.PopFront()) {
    const Receipt& receipt = receipts.front();
    if (receipt.stages == 0) {
      continue;
    }
    // An age below zero follows a step of the clock that nobody noted.
    const int64_t age_ns = now_ns - receipt.first_ns;
    const bool overdue =
        patience == Patience::kNone || std::abs(age_ns) > scope_.horizon_ns;
    if (!overdue && !MaySettleEarly(reader->queue, age_ns, patience)) {
      return;
    }
    Match match = sends_.Find(receipt, reader->process, reader->ledger,
                              scope_.horizon_ns);
    if (match.found() && BelongsToLaterReceipt(match, reader->queue)) {
      match = {};
    }
    if (!overdue && !IsFinal(match, receipt, age_ns, patience)) {
      return;
    }
    if (match.found()) {
      reader->ledger.Take(match.send, sends_.begin_index(), receipt.first_ns);
      NotePairing(*reader, receipts.begin_index(), match.send);
    }
    if (receipt.to_twin != 0) {
      FoldTwins(match, reader);
    }
    if (match.found()) {
      CountDelivery(match, reader);
    } else {
      CountUnpaired(reader);
    }
  }
}

// A receipt before the only send of its seq suggests a clock that is behind. If
// a later receipt fits that send far better, this one is an untraced writer's.
bool ChannelTracker::BelongsToLaterReceipt(const Match& match,
                                           const ReceiptQueue& queue) const {
  const SeqRing<Receipt>& receipts = queue.receipts();
  const int64_t sent_ns = sends_[match.send].begin_ns();
  if (sent_ns <= receipts.front().first_ns || match.runner_up_ns != INT64_MAX) {
    return false;
  }
  bool has_rival = false;
  receipts.ForEach(receipts.front().seq, [&](int64_t index) {
    const int64_t delay_ns = receipts[index].first_ns - sent_ns;
    has_rival =
        delay_ns >= 0 && delay_ns < match.distance_ns / Match::kRivalFactor;
    return !has_rival;
  });
  return has_rival;
}

bool ChannelTracker::IsFinal(const Match& match, const Receipt& receipt,
                             int64_t age_ns, Patience patience) const {
  if (match.found()) {
    // Any send that is still to come lies further off than `age_ns`.
    return match.distance_ns <=
           std::max(age_ns, patience == Patience::kLive ? kLiveNearNs : 0);
  }
  return patience == Patience::kLive && age_ns > kLiveLagNs &&
         (!has_sends() || (!sends_.empty() && sends_.back().seq > receipt.seq));
}

// A process that reads a channel as two message types dispatches each message
// twice. The second receipt differs from a second writer's in having no send.
void ChannelTracker::FoldTwins(const Match& match, ChannelReader* reader) {
  Ring<Receipt>& receipts = reader->queue.receipts();
  Receipt& receipt = receipts.front();
  for (int64_t index = receipts.begin_index(); receipts[index].to_twin != 0;) {
    index += receipts[index].to_twin;
    Receipt& twin = receipts[index];
    const Match own =
        sends_.Find(twin, reader->process, reader->ledger, scope_.horizon_ns);
    const bool has_own_send =
        own.found() &&
        (sends_[own.send].begin_ns() <= twin.first_ns ||
         own.distance_ns / Match::kRivalFactor <= match.distance_ns);
    if (has_own_send || (!match.found() &&
                         twin.first_ns - receipt.first_ns > kUnpairedTwinNs)) {
      return;
    }
    if (match.found()) {
      NotePairing(*reader, index, match.send);
    }
    for (uint32_t stages = twin.stages; stages != 0; stages &= stages - 1) {
      receipt.stamp(LowestStage(stages)) = twin.stamp(LowestStage(stages));
    }
    receipt.stages |= std::exchange(twin.stages, 0);
    figures_.repeated_dispatches += scope_.Counts(twin.first_ns) ? 1 : 0;
  }
}

inline void ChannelTracker::NotePairing(const ChannelReader& reader,
                                        int64_t receipt, int64_t send) {
  if (on_pairing_) {
    const Receipt& stamps = reader.queue.receipts()[receipt];
    const bool dispatched = (stamps.stages & StageBit(kDispatch)) != 0;
    on_pairing_({reader.process, receipt, send,
                 dispatched ? stamps.stamp(kDispatch) : stamps.first_ns});
  }
}

inline void ChannelTracker::CountDelivery(const Match& match,
                                          ChannelReader* reader) {
  const Receipt& receipt = reader->queue.receipts().front();
  Send& send = sends_[match.send];
  if (!scope_.Counts(send.begin_ns())) {
    return;
  }
  const int64_t latency_ns =
      receipt.stamp(HighestStage(receipt.stages)) - send.begin_ns();
  ++reader->figures.received;
  reader->figures.latency.Add(latency_ns);
  reader->figures.worst.Offer(
      {latency_ns, send.begin_ns(), send.seq, reader->process});
  figures_.latency_over_time.Add(scope_.grid, send.begin_ns(), latency_ns);
  figures_.close_calls += match.close_call() ? 1 : 0;
  figures_.negative_latencies += latency_ns < 0 ? 1 : 0;

  // The writer's own process gets a message before it is serialised for others.
  uint32_t send_stages = send.stages;
  while (send.process == reader->process &&
         send.stamp(HighestStage(send_stages)) > receipt.first_ns) {
    send_stages -= StageBit(HighestStage(send_stages));
  }
  const int from = HighestStage(send_stages);
  const int to = LowestStage(receipt.stages);
  CountStage(from, to, receipt.stamp(to) - send.stamp(from));
  CountStages(receipt);
  if (feed_) {
    feed_->Delivered(match.send, send, send_stages, reader->process, receipt);
    send.announced = true;
  }
}

void ChannelTracker::CountUnpaired(ChannelReader* reader) {
  const Receipt& receipt = reader->queue.receipts().front();
  if (!scope_.Counts(receipt.first_ns)) {
    return;
  }
  // The tail of a message that was settled, or that came before the trace.
  constexpr uint32_t kArrivalStages = StageBit(kNotify) - 1;
  if ((receipt.stages & kArrivalStages) == 0 &&
      (reader->queue.stages_seen() & kArrivalStages) != 0) {
    ++figures_.stray_receipts;
    return;
  }
  ++reader->figures.received;
  reader->ledger.AddUnpaired(receipt.seq);
  CountStages(receipt);
  if (!has_sends()) {
    const BlindSpans& blind = scope_.processes[reader->process].blind;
    reader->cadence.Add(
        scope_, receipt.first_ns, receipt.seq,
        !blind.Overlap(reader->cadence.last_ns(), receipt.first_ns));
    reader->sequences.Add(reader->process, receipt.seq, true);
  }
  if (feed_) {
    feed_->Unpaired(reader->process, receipt);
  }
}

int64_t ChannelTracker::FirstSendToKeep(int64_t now_ns,
                                        Patience patience) const {
  if (patience == Patience::kNone) {
    return sends_.end_index();
  }
  int64_t unsettled_ns = now_ns;
  int64_t passed_by_all = sends_.end_index();
  for (const auto& reader : readers_) {
    const Ring<Receipt>& receipts = reader->queue.receipts();
    if (!receipts.empty()) {
      unsettled_ns = std::min(unsettled_ns, receipts.front().first_ns);
    }
    if (!receipts.empty() ||
        scope_.processes[reader->process].end_ns >= now_ns) {
      passed_by_all = std::min(passed_by_all, reader->ledger.taken_until());
    }
  }

  int64_t keep = sends_.begin_index();
  if (patience == Patience::kSaveMemory) {
    keep = std::max(keep, passed_by_all - kMessagesKept);
  }
  for (; keep < sends_.end_index(); ++keep) {
    const int64_t sent_ns = sends_[keep].begin_ns();
    const bool expired = unsettled_ns - sent_ns > scope_.horizon_ns ||
                         sent_ns - now_ns > scope_.horizon_ns;
    const bool passed = patience == Patience::kLive && !readers_.empty() &&
                        keep < passed_by_all &&
                        now_ns - sent_ns > 4 * kLiveLagNs;
    if (!expired && !passed) {
      break;
    }
  }
  return keep;
}

void ChannelTracker::RetireSends(int64_t until) {
  if (until == sends_.begin_index()) {
    return;
  }
  for (const auto& reader : readers_) {
    const bool has_ended =
        sends_.front().begin_ns() - scope_.processes[reader->process].end_ns >
        scope_.horizon_ns;
    if (reader->ledger.has_taken_any_unretired() || !has_ended) {
      RetireSendsFor(until, reader.get());
    }
  }
  for (; sends_.begin_index() < until; sends_.PopFront()) {
    const Send& send = sends_.front();
    if (scope_.Counts(send.begin_ns())) {
      CountStages(send);
      if (feed_) {
        feed_->Retired(sends_.begin_index(), send);
      }
    }
  }
}

void ChannelTracker::RetireSendsFor(int64_t until, ChannelReader* reader) {
  LossLedger& ledger = reader->ledger;
  const BlindSpans& blind = scope_.processes[reader->process].blind;
  for (int64_t index = sends_.begin_index(); index < until; ++index) {
    const Send& send = sends_[index];
    const bool counted = scope_.Counts(send.begin_ns());
    if (feed_ && counted && ledger.has_joined() && !ledger.HasTaken(index)) {
      feed_->Missed(index, send, reader->process);
    }
    const LossLedger::Verdict verdict = ledger.Retire(send.seq, counted, blind);
    if (feed_ && verdict != LossLedger::Verdict::kNone) {
      feed_->Judged(reader->process, verdict);
    }
  }
}

template <typename Stamped>
inline void ChannelTracker::CountStages(const Stamped& stamped) {
  uint32_t stages = stamped.stages;
  for (int from = LowestStage(stages); (stages &= stages - 1) != 0;) {
    const int to = LowestStage(stages);
    CountStage(from, to, stamped.stamp(to) - stamped.stamp(from));
    from = to;
  }
}

inline void ChannelTracker::CountStage(int from, int to, int64_t latency_ns) {
  uint8_t& place = figures_.stage_place[from][to];
  if (place == 0) {
    figures_.stages.push_back({from, to, {}});
    place = static_cast<uint8_t>(figures_.stages.size());
  }
  figures_.stages[place - 1].latency.Add(latency_ns);
}

void ChannelTracker::ResetFigures() {
  figures_ = {};
  cadence_.Reset();
  writers_.ResetSkipped();
  for (const auto& reader : readers_) {
    reader->figures = {};
    reader->ledger.ResetTotals();
    reader->cadence.Reset();
    reader->sequences.ResetSkipped();
  }
}

}  // namespace apollo::cyber::perf
