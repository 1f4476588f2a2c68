#include "cyber/tools/cyber_perf/pairing/channel_pairer.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace apollo::cyber::perf {

namespace {

// To save memory, a channel settles what is this many messages behind.
constexpr int64_t kMessagesKept = 512;

// In a live trace, one process's events may reach the disk this much after
// another's.
constexpr int64_t kLiveLagNs = 200'000'000;
// In a live trace, a send this near to a receipt is taken at once.
constexpr int64_t kLiveNearNs = 50'000'000;

// Without a send to go by, two receipts of a seq are one only if this close.
constexpr int64_t kUnpairedRepeatNs = 1'000'000;

bool MaySettleEarly(const ReceiptQueue& receipts, int64_t age_ns,
                    SettleMode mode) {
  switch (mode) {
    case SettleMode::kSaveMemory:
      return receipts.size() > kMessagesKept &&
             !receipts.has_several_callbacks() && receipts.FrontIsComplete();
    case SettleMode::kLive:
      return (age_ns > kLiveLagNs || !receipts.has_several_callbacks()) &&
             receipts.FrontIsComplete();
    default:
      return false;
  }
}

fact::Receipt ReceiptAt(int64_t index, const ChannelPairer::Reader& reader) {
  const HeldReceipt& held = reader.receipts[index];
  return {{reader.id, index},
          held.seq,
          held.arrived_ns,
          held.stages.Has(TransPerf::DISPATCH) ? held.stamp(TransPerf::DISPATCH)
                                               : held.arrived_ns};
}

// Copies the stages up to the last that is not later than `until_ns`.
void CopyStamps(const HeldSend& send, int64_t until_ns, StageStamps* stamps) {
  bool on_the_way = false;
  for (int index = kWriterStageCount - 1; index >= 0; --index) {
    if (const int64_t stamp_ns = send.stamps_ns[index]; stamp_ns != kNoStamp) {
      on_the_way |= stamp_ns <= until_ns;
      if (on_the_way) {
        stamps->Set(static_cast<TransPerf>(index), stamp_ns);
      }
    }
  }
}

void CopyStamps(const HeldReceipt& receipt, StageStamps* stamps) {
  for (const TransPerf stage : receipt.stages) {
    stamps->Set(stage, receipt.stamp(stage));
  }
}

}  // namespace

ChannelPairer::ChannelPairer(const fact::NewChannel& channel,
                             const PairingContext& context, FactSinks sinks)
    : id_(channel.id), context_(context), sinks_(std::move(sinks)) {
  sinks_.Publish(channel);
}

ChannelPairer::Reader* ChannelPairer::AddReader(int process) {
  const ReaderId id = {id_, static_cast<uint32_t>(readers_.size()), process};
  readers_.emplace_back(std::make_unique<Reader>())->id = id;

  return readers_.back().get();
}

int64_t ChannelPairer::held() const {
  int64_t held = sends_.size();
  for (const auto& reader : readers_) {
    held += reader->receipts.size();
  }
  return held;
}

__attribute__((flatten)) void ChannelPairer::Settle(int64_t now_ns,
                                                    SettleMode mode) {
  for (; first_unpublished_send_ < sends_.end_index();
       ++first_unpublished_send_) {
    sends_.Prefetch(first_unpublished_send_ + 8);
    sinks_.Publish(SendAt(first_unpublished_send_));
  }
  for (const auto& reader : readers_) {
    SettleReceipts(now_ns, mode, reader.get());
  }
  CloseSends(FirstSendToKeep(now_ns, mode), mode);
  for (const auto& reader : readers_) {
    if (mode == SettleMode::kEndOfTrace && reader->awaits_verdict) {
      sinks_.Publish(
          fact::MissVerdict{reader->id, fact::MissVerdict::kReaderLeft});
    }
  }
}

void ChannelPairer::SettleReceipts(int64_t now_ns, SettleMode mode,
                                   Reader* reader) {
  for (ReceiptQueue& receipts = reader->receipts; !receipts.empty();
       receipts.PopFront()) {
    const HeldReceipt& receipt = receipts.front();
    if (receipt.stages.empty()) {
      continue;
    }
    // The age is negative after a step of the clock that no recorder noted.
    const int64_t age_ns = now_ns - receipt.arrived_ns;
    const bool overdue = mode == SettleMode::kEndOfTrace ||
                         std::abs(age_ns) > context_.horizon_ns;
    if (!overdue && !MaySettleEarly(receipts, age_ns, mode)) {
      return;
    }
    Match match = FindSend(receipt, *reader);

    if (match.found() && BelongsToLaterReceipt(match, receipts)) {
      match = {};
    }
    if (!overdue && !IsFinal(match, receipt, age_ns, mode)) {
      return;
    }
    if (match.found()) {
      Deliver(match, reader);
    } else {
      LeaveUnpaired(reader);
    }
  }
}

Match ChannelPairer::FindSend(const HeldReceipt& receipt,
                              const Reader& reader) const {
  return sends_.Find(receipt, reader.id.process, reader.arrivals,
                     context_.horizon_ns);
}

// A receipt before the only send of its seq suggests a clock that is behind. If
// a later receipt fits that send clearly better, this one is an untraced
// writer's.
bool ChannelPairer::BelongsToLaterReceipt(const Match& match,
                                          const ReceiptQueue& receipts) const {
  const int64_t sent_ns = sends_[match.send].sent_ns();
  if (sent_ns <= receipts.front().arrived_ns ||
      match.runner_up_ns != INT64_MAX) {
    return false;
  }
  bool fits_better = false;
  receipts.ForEach(receipts.front().seq, [&](int64_t index) {
    const int64_t delay_ns = receipts[index].arrived_ns - sent_ns;
    fits_better =
        delay_ns >= 0 && delay_ns < match.distance_ns / Match::kClearFactor;
    return !fits_better;
  });
  return fits_better;
}

bool ChannelPairer::IsFinal(const Match& match, const HeldReceipt& receipt,
                            int64_t age_ns, SettleMode mode) const {
  const bool is_live = mode == SettleMode::kLive;
  if (match.found()) {
    // Any send that is still to come lies further off than `age_ns`.
    return match.distance_ns <= std::max(age_ns, is_live ? kLiveNearNs : 0);
  }
  const bool writer_is_untraced = sends_.end_index() == 0;
  const bool writer_is_ahead =
      !sends_.empty() && sends_.back().seq > receipt.seq;
  return is_live && age_ns > kLiveLagNs &&
         (writer_is_untraced || writer_is_ahead);
}

void ChannelPairer::Deliver(const Match& match, Reader* reader) {
  const HeldReceipt& receipt = reader->receipts.front();
  HeldSend& send = sends_[match.send];
  sends_.Prefetch(match.send + 6);
  reader->arrivals.Set(match.send, sends_.begin_index(), receipt.arrived_ns);

  fact::Delivery delivery;
  delivery.send = SendAt(match.send);
  delivery.receipt = ReceiptAt(reader->receipts.begin_index(), *reader);
  delivery.is_first_of_send = !std::exchange(send.was_delivered, true);
  delivery.close_call = match.close_call();
  MergeRepeats(match, reader);
  // The writer's own process gets a message before it is serialised for others.
  const bool same_process = send.process == reader->id.process;
  CopyStamps(send, same_process ? receipt.arrived_ns : kMaxStampNs,
             &delivery.stamps);
  CopyStamps(receipt, &delivery.stamps);
  sinks_.Publish(delivery);
}

void ChannelPairer::LeaveUnpaired(Reader* reader) {
  const ReceiptQueue& receipts = reader->receipts;
  fact::UnpairedReceipt unpaired;
  unpaired.receipt = ReceiptAt(receipts.begin_index(), *reader);
  MergeRepeats({}, reader);
  unpaired.is_stray =
      receipts.front().stages.Before(TransPerf::NOTIFY).empty() &&
      !receipts.stages_seen().Before(TransPerf::NOTIFY).empty();
  CopyStamps(receipts.front(), &unpaired.stamps);
  sinks_.Publish(unpaired);
}

// A process that reads a channel as two message types dispatches each message
// twice. Unlike a second writer's message, such a repeat has no send of its
// own.
void ChannelPairer::MergeRepeats(const Match& match, Reader* reader) {
  ReceiptQueue& receipts = reader->receipts;
  HeldReceipt& receipt = receipts.front();
  for (int64_t index = receipts.begin_index();
       receipts[index].to_repeat != 0;) {
    index += receipts[index].to_repeat;
    HeldReceipt& repeat = receipts[index];
    const Match own = FindSend(repeat, *reader);
    const bool has_own_send =
        own.found() &&
        (sends_[own.send].sent_ns() <= repeat.arrived_ns ||
         own.distance_ns / Match::kClearFactor <= match.distance_ns);
    if (has_own_send ||
        (!match.found() &&
         repeat.arrived_ns - receipt.arrived_ns > kUnpairedRepeatNs)) {
      return;
    }
    sinks_.Publish(fact::RepeatedReceipt{
        ReceiptAt(index, *reader),
        match.found() ? std::optional(SendId{id_, match.send}) : std::nullopt});
    for (const TransPerf stage : std::exchange(repeat.stages, {})) {
      receipt.Set(stage, repeat.stamp(stage));
    }
  }
}

int64_t ChannelPairer::FirstSendToKeep(int64_t now_ns, SettleMode mode) const {
  if (mode == SettleMode::kEndOfTrace) {
    return sends_.end_index();
  }
  int64_t oldest_receipt_ns = now_ns;
  // All readers that are still alive have moved past the sends below this
  // index.
  int64_t passed_by_all = sends_.end_index();
  for (const auto& reader : readers_) {
    const ReceiptQueue& receipts = reader->receipts;
    if (!receipts.empty()) {
      oldest_receipt_ns =
          std::min(oldest_receipt_ns, receipts.front().arrived_ns);
    }
    if (!receipts.empty() ||
        context_.processes[reader->id.process].end_ns >= now_ns) {
      passed_by_all = std::min(passed_by_all, reader->arrivals.end_index());
    }
  }

  int64_t keep = sends_.begin_index();
  if (mode == SettleMode::kSaveMemory) {
    keep = std::max(keep, passed_by_all - kMessagesKept);
  }
  for (; keep < sends_.end_index(); ++keep) {
    const int64_t sent_ns = sends_[keep].sent_ns();
    const bool expired = oldest_receipt_ns - sent_ns > context_.horizon_ns ||
                         sent_ns - now_ns > context_.horizon_ns;
    const bool passed = mode == SettleMode::kLive && !readers_.empty() &&
                        keep < passed_by_all &&
                        now_ns - sent_ns > 4 * kLiveLagNs;
    if (!expired && !passed) {
      break;
    }
  }
  return keep;
}

void ChannelPairer::CloseSends(int64_t until, SettleMode mode) {
  if (until == sends_.begin_index()) {
    return;
  }
  for (const auto& reader : readers_) {
    const bool has_ended = sends_.front().sent_ns() -
                               context_.processes[reader->id.process].end_ns >
                           context_.horizon_ns;
    if (!reader->arrivals.empty() || !has_ended) {
      FindMisses(until, reader.get());
    }
  }
  for (; sends_.begin_index() < until; sends_.PopFront()) {
    fact::SendClosed closed;
    closed.send = SendAt(sends_.begin_index());
    closed.was_delivered = sends_.front().was_delivered;
    closed.is_early = mode == SettleMode::kSaveMemory;
    CopyStamps(sends_.front(), kMaxStampNs, &closed.stamps);
    sinks_.Publish(closed);
  }
}

// A reader may join late or leave early, so a send that did not reach it is
// lost only if both an earlier and a later one did.
void ChannelPairer::FindMisses(int64_t until, Reader* reader) {
  for (int64_t index = sends_.begin_index(); index < until; ++index) {
    int64_t arrived_ns = kNoStamp;
    if (!reader->arrivals.empty()) {
      arrived_ns = reader->arrivals.front();
      reader->arrivals.PopFront();
    }
    if (arrived_ns != kNoStamp) {
      const int64_t previous_ns =
          std::exchange(reader->last_arrival_ns, arrived_ns);
      if (std::exchange(reader->awaits_verdict, false)) {
        const auto [begin_ns, end_ns] = std::minmax(previous_ns, arrived_ns);
        const bool is_seen =
            context_.IsSeen(reader->id.process, {begin_ns, end_ns});
        sinks_.Publish(fact::MissVerdict{
            reader->id, is_seen ? fact::MissVerdict::kLost
                                : fact::MissVerdict::kMaybeLost});
      }
    } else if (reader->last_arrival_ns != kNoStamp) {
      reader->awaits_verdict = true;
      fact::Miss miss = {SendAt(index),
                         {},
                         reader->id,
                         reader->last_arrival_ns,
                         sends_[index].was_delivered};
      CopyStamps(sends_[index], kMaxStampNs, &miss.stamps);
      sinks_.Publish(miss);
    }
  }
}

fact::Send ChannelPairer::SendAt(int64_t index) const {
  const HeldSend& send = sends_[index];
  return {{id_, index}, send.process, send.seq, send.sent_ns()};
}

}  // namespace apollo::cyber::perf
