#include "cyber/tools/cyber_perf/pairing/channel_pairer.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

namespace apollo::cyber::perf {

namespace {

using fact::UnpairedReceipt;

// In a live trace, a send this near to a receipt is taken at once.
constexpr int64_t kLiveNearNs = 50'000'000;

// Two receipts of a seq that lie this close are one, dispatched twice.
constexpr int64_t kRepeatNs = 1'000'000;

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

// However long it takes to parse a message as a second type, it arrives only
// once. An instrumented fork also records only its first dispatch.
bool IsParsedAgain(const HeldReceipt& first, const HeldReceipt& repeat) {
  const auto is_only_in_first = [&](TransPerf stage) {
    return first.stages.Has(stage) && !repeat.stages.Has(stage);
  };
  return is_only_in_first(TransPerf::DISPATCH) ||
         (is_only_in_first(TransPerf::MESSAGE_ARRIVE) &&
          repeat.stages.Has(TransPerf::DESERIALIZE));
}

fact::Receipt ReceiptAt(int64_t index, const ChannelReader& reader) {
  const HeldReceipt& held = reader.receipts()[index];
  return {{reader.id(), index},
          held.writer,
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

UnpairedReceipt UnpairedAt(int64_t index, const ChannelReader& reader,
                           UnpairedReceipt::Kind kind) {
  UnpairedReceipt unpaired = {ReceiptAt(index, reader), {}, kind};
  CopyStamps(reader.receipts()[index], &unpaired.stamps);
  return unpaired;
}

}  // namespace

ChannelPairer::ChannelPairer(const fact::NewChannel& channel,
                             const PairingContext& context, FactSinks sinks)
    : id_(channel.id), context_(context), sinks_(std::move(sinks)) {
  sinks_.Publish(channel);
}

ChannelReader* ChannelPairer::AddReader(int process, int64_t joined_ns) {
  const ReaderId id = {id_, static_cast<uint32_t>(readers_.size()), process};
  readers_.push_back(
      std::make_unique<ChannelReader>(id, joined_ns, sends_, context_));
  return readers_.back().get();
}

CallbackPairer* ChannelPairer::AddConsumersOf(const ChannelReader& reader) {
  consumers_.push_back(std::make_unique<CallbackPairer>(
      reader.id(), reader.receipts(), sends_, context_, sinks_));
  return consumers_.back().get();
}

int64_t ChannelPairer::held() const {
  int64_t held = sends_.size();
  for (const auto& reader : readers_) {
    held += reader->receipts().size();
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
    reader->ReleaseIfEnded(now_ns);
  }
  for (const auto& consumers : consumers_) {
    consumers->Settle(now_ns, mode);
  }
  if (mode == SettleMode::kEndOfTrace) {
    // The report can then use this memory.
    sends_.Release();
  }
}

void ChannelPairer::SettleReceipts(int64_t now_ns, SettleMode mode,
                                   ChannelReader* reader) {
  for (ReceiptQueue& receipts = reader->receipts(); !receipts.empty();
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
    const Match match = reader->FindSend();
    if (!overdue && !IsFinal(match, receipt, age_ns, mode)) {
      return;
    }
    if (reader->TakeAsHistory(match)) {
      LeaveUnpaired(match, UnpairedReceipt::kHistory, reader);
    } else if (match.found()) {
      Deliver(match, reader);
    } else if (receipt.stages.Before(TransPerf::NOTIFY).empty() &&
               !receipts.stages_seen().Before(TransPerf::NOTIFY).empty()) {
      LeaveUnpaired(match, UnpairedReceipt::kStray, reader);
    } else {
      LeaveUnpaired(match,
                    reader->IsDuplicate() ? UnpairedReceipt::kDuplicate
                                          : UnpairedReceipt::kNoSend,
                    reader);
    }
  }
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

void ChannelPairer::Deliver(const Match& match, ChannelReader* reader) {
  const HeldReceipt& receipt = reader->receipts().front();
  HeldSend& send = sends_[match.send];
  sends_.Prefetch(match.send + 6);
  reader->NoteArrival(match);

  fact::Delivery delivery;
  delivery.send = SendAt(match.send);
  delivery.receipt = ReceiptAt(reader->receipts().begin_index(), *reader);
  delivery.is_first_of_send = !std::exchange(send.has_outcome, true);
  delivery.close_call = match.close_call();
  MergeRepeats(match, reader);
  // The writer's own process gets a message before it is serialised for others.
  const bool same_process = send.process == reader->id().process;
  CopyStamps(send, same_process ? receipt.arrived_ns : kMaxStampNs,
             &delivery.stamps);
  CopyStamps(receipt, &delivery.stamps);
  sinks_.Publish(delivery);
}

void ChannelPairer::LeaveUnpaired(const Match& match,
                                  UnpairedReceipt::Kind kind,
                                  ChannelReader* reader) {
  MergeRepeats(match, reader);
  sinks_.Publish(UnpairedAt(reader->receipts().begin_index(), *reader, kind));
}

// A process that reads a channel as two message types dispatches each message
// twice. Unlike a second writer's message, such a repeat has no send of its
// own.
void ChannelPairer::MergeRepeats(const Match& match, ChannelReader* reader) {
  ReceiptQueue& receipts = reader->receipts();
  HeldReceipt& receipt = receipts.front();
  for (int64_t index = receipts.begin_index();
       receipts[index].to_repeat != 0;) {
    index += receipts[index].to_repeat;
    HeldReceipt& repeat = receipts[index];
    if (!MayBeOneWriter(receipt.writer, repeat.writer)) {
      continue;
    }
    const Match own = reader->NearestSend(repeat);
    const bool has_own_send =
        own.found() &&
        (sends_[own.send].sent_ns() <= repeat.arrived_ns ||
         own.distance_ns / Match::kClearFactor <= match.distance_ns);
    const bool is_at_once = IsParsedAgain(receipt, repeat) ||
                            repeat.arrived_ns - receipt.arrived_ns <= kRepeatNs;
    if (has_own_send || (!match.found() && !is_at_once)) {
      return;
    }
    if (!is_at_once) {
      sinks_.Publish(UnpairedAt(index, *reader, UnpairedReceipt::kDuplicate));
      repeat.stages = {};
      continue;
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
    const ReceiptQueue& receipts = reader->receipts();
    if (!receipts.empty()) {
      oldest_receipt_ns =
          std::min(oldest_receipt_ns, receipts.front().arrived_ns);
    }
    if (!reader->HasEnded(now_ns)) {
      passed_by_all = std::min(passed_by_all, reader->received_until());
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
    if (reader->IsConcernedFrom(sends_.front().sent_ns())) {
      FindMisses(until, reader.get());
    }
  }
  for (; sends_.begin_index() < until; sends_.CloseOldest()) {
    fact::SendClosed closed;
    closed.send = SendAt(sends_.begin_index());
    closed.is_unread = !sends_.front().has_outcome;
    closed.is_early = mode == SettleMode::kSaveMemory;
    CopyStamps(sends_.front(), kMaxStampNs, &closed.stamps);
    sinks_.Publish(closed);
  }
}

void ChannelPairer::FindMisses(int64_t until, ChannelReader* reader) {
  for (int64_t index = sends_.begin_index(); index < until; ++index) {
    if (std::optional<fact::Miss> miss = reader->Close(index)) {
      HeldSend& send = sends_[index];
      miss->send = SendAt(index);
      miss->is_first_of_send = !send.has_outcome;
      send.has_outcome |= miss->outcome != fact::Miss::kUndecided;
      CopyStamps(send, kMaxStampNs, &miss->stamps);
      sinks_.Publish(*miss);
    }
  }
}

fact::Send ChannelPairer::SendAt(int64_t index) const {
  const HeldSend& send = sends_[index];
  return {{id_, index}, send.process, send.writer, send.seq, send.sent_ns()};
}

}  // namespace apollo::cyber::perf
