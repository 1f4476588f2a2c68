#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_READER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_READER_H_

#include <cstdint>
#include <optional>

#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/receipt_queue.h"
#include "cyber/tools/cyber_perf/pairing/send_log.h"

namespace apollo::cyber::perf {

// One process that reads a channel: its receipts until they are settled, and
// the rules for which send each came from and for what it has missed.
class ChannelReader {
 public:
  // `joined_ns` is the earliest time at which it can have begun to listen.
  ChannelReader(ReaderId id, int64_t joined_ns, const SendLog& sends,
                const PairingContext& context)
      : id_(id), joined_ns_(joined_ns), sends_(sends), context_(context) {}

  // Returns the message's first receipt that is not settled yet, if it has one.
  std::optional<ReceiptId> FindReceipt(MessageKey message) const;

  ReaderId id() const { return id_; }
  int64_t joined_ns() const { return joined_ns_; }
  ReceiptQueue& receipts() { return receipts_; }
  const ReceiptQueue& receipts() const { return receipts_; }
  // It has received no send from this index on.
  int64_t received_until() const { return arrivals_.end_index(); }
  bool HasEnded(int64_t now_ns) const {
    return receipts_.empty() && life().span.end_ns < now_ns;
  }

  // Finds the send that is nearest to a receipt and has not arrived yet.
  Match NearestSend(const HeldReceipt& receipt) const {
    return sends_.Find(receipt, id_.process, arrivals_, context_.horizon_ns);
  }

  // These four concern the oldest receipt.
  Match FindSend() const {
    const HeldReceipt& receipt = receipts_.front();
    const Match match = NearestSend(receipt);
    const bool is_plain =
        !match.found() || (match.runner_up_ns == INT64_MAX &&
                           sends_[match.send].sent_ns() <= receipt.arrived_ns);
    return is_plain ? match : ChooseAmongSends(match);
  }
  bool TakeAsHistory(const Match& match) {
    if (first_arrival_ns_ == kNoStamp) {
      first_arrival_ns_ = receipts_.front().arrived_ns;
    }
    const bool is_history =
        (!match.found() || sends_[match.send].sent_ns() < joined_ns_) &&
        IsOldEnoughForHistory(match);
    if (is_history && match.found()) {
      arrivals_.Set(match.send, kAsHistory);
    }
    return is_history;
  }
  // Takes it to have no send of its own.
  bool IsDuplicate();
  void NoteArrival(const Match& match) {
    const int64_t arrived_ns = receipts_.front().arrived_ns;
    arrivals_.Set(match.send, arrived_ns);
    if (!match.is_guess) {
      // One slow message must not make the next guesses favour older sends.
      usual_delay_ns_ = std::min(arrived_ns - sends_[match.send].sent_ns(),
                                 2 * std::abs(usual_delay_ns_) + 1'000'000);
    }
  }

  // Returns whether it can have missed, or has received, any send from this
  // time on.
  bool IsConcernedFrom(int64_t sent_ns) const;

  // Must be called for each send in turn, when no receipt can come for it any
  // more. Returns a Miss without the send's fields if the reader has missed it.
  std::optional<fact::Miss> Close(int64_t send) {
    if (arrivals_.Contains(send) && arrivals_.front() >= 0) {
      last_arrival_ns_ = arrivals_.front();
      last_delay_ns_ = last_arrival_ns_ - sends_[send].sent_ns();
      is_deaf_ = is_absent_ = false;
      arrivals_.PopFront();
      return std::nullopt;
    }
    return CloseMissed(send);
  }

  // Frees the memory of a reader whose process has ended.
  void ReleaseIfEnded(int64_t now_ns);

 private:
  // This stands for the arrival of a message that does not start the count of
  // losses, and that can arrive again only as a duplicate.
  static constexpr int64_t kAsHistory = kNoStamp - 1;

  const Life& life() const { return context_.coverage.LifeOf(id_.process); }

  Match ChooseAmongSends(Match nearest) const;
  // Returns the send of a receipt that found none within the horizon or, if
  // that has been closed, a send that is no older. It may be null.
  const HeldSend* SendBeforeHorizon(MessageKey message) const;
  bool IsOldEnoughForHistory(const Match& match);
  // Returns how long the first message that was sent after joining took.
  int64_t FirstLiveDelay() const;
  std::optional<fact::Miss> CloseMissed(int64_t send);
  std::optional<fact::Miss::Outcome> JudgeTrailingMiss(int64_t sent_ns);

  const ReaderId id_;
  const int64_t joined_ns_;
  const SendLog& sends_;
  const PairingContext& context_;
  ReceiptQueue receipts_;
  Arrivals arrivals_;

  // These are as of the last receipt that was settled.
  int64_t first_arrival_ns_ = kNoStamp;
  int64_t usual_delay_ns_ = 0;
  bool has_history_ = false;
  std::optional<int64_t> first_live_delay_ns_;
  uint64_t last_duplicate_seq_ = 0;
  int duplicates_in_sequence_ = 0;

  // These are as of the last send that was closed.
  int64_t last_arrival_ns_ = kNoStamp;
  int64_t last_delay_ns_ = 0;
  int64_t next_arrival_ = kNoIndex;
  bool is_deaf_ = false;
  bool is_absent_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_CHANNEL_READER_H_
