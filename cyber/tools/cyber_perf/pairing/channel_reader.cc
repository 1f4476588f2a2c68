#include "cyber/tools/cyber_perf/pairing/channel_reader.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/pairing/match_in_order.h"

namespace apollo::cyber::perf {

namespace {

using fact::Miss;

// A writer replays its history within this time of a reader's first receipt.
constexpr int64_t kHistoryReplayNs = 1'000'000'000;
// A trace opens at its process's first event, so the message behind that event
// was sent before the opening. Opening a file takes less than this.
constexpr int64_t kOpeningNs = 10'000'000;
// More duplicates than this with consecutive seqs are another writer's
// messages.
constexpr int kMaxDuplicatesInSequence = 8;
// A process that records events this long after a send was not shutting down.
constexpr int64_t kStillAtWorkNs = 1'000'000'000;

}  // namespace

std::optional<ReceiptId> ChannelReader::FindReceipt(MessageKey message) const {
  std::optional<ReceiptId> found;
  ForEachOf(message, receipts_, [&](int64_t index) {
    found = {id_, index};
    return true;
  });
  return found;
}

Match ChannelReader::ChooseAmongSends(Match nearest) const {
  const HeldReceipt& receipt = receipts_.front();
  const auto is_near = [&](int64_t stamp_ns) {
    return std::abs(stamp_ns - receipt.arrived_ns) <= context_.horizon_ns;
  };
  // A .data file has no writer ids. So its sends compete for all the receipts
  // that name no send of a compact file, whichever writer they name.
  const auto names_send = [&](MessageKey message) {
    bool found = false;
    ForEachOf(message, sends_, [&](int64_t index) {
      found = message.writer != kUnknownWriter &&
              sends_[index].writer == message.writer &&
              is_near(sends_[index].sent_ns());
      return !found;
    });
    return found;
  };
  const bool is_named = names_send(receipt.key());
  std::vector<int64_t> indexes;
  std::vector<int64_t> arrivals_ns;
  bool has_earlier_send = false;
  const auto add_send = [&](int64_t index) {
    const HeldSend& send = sends_[index];
    if (is_near(send.sent_ns()) && !arrivals_.Has(index) &&
        (!is_named || send.writer == receipt.writer)) {
      indexes.push_back(index);
      has_earlier_send |= send.sent_ns() <= receipt.arrived_ns;
    }
    return true;
  };
  const auto add_receipt = [&](int64_t index) {
    const HeldReceipt& other = receipts_[index];
    if (is_near(other.arrived_ns) && !other.stages.empty() &&
        (is_named || !names_send(other.key()))) {
      arrivals_ns.push_back(other.arrived_ns);
    }
    return true;
  };
  if (!ForEachOf(receipt.key(), sends_, add_send) ||
      !ForEachOf({is_named ? receipt.writer : kUnknownWriter, receipt.seq},
                 receipts_, add_receipt)) {
    return nearest;
  }
  absl::c_reverse(indexes);
  absl::c_reverse(arrivals_ns);

  std::vector<CandidateSend> candidates;
  for (const int64_t index : indexes) {
    const HeldSend& send = sends_[index];
    const bool has_same_clock =
        context_.coverage.LifeOf(send.process).machine == life().machine;
    candidates.push_back(
        {send.sent_ns(), send.process != id_.process &&
                             (!has_same_clock || !has_earlier_send)});
  }
  const std::optional<size_t> chosen =
      MatchInOrder(candidates, arrivals_ns, usual_delay_ns_);
  if (!chosen) {
    return {};
  }
  nearest.is_guess = candidates.size() != arrivals_ns.size();
  if (indexes[*chosen] != nearest.send) {
    nearest.send = indexes[*chosen];
    nearest.runner_up_ns = std::exchange(
        nearest.distance_ns,
        std::abs(receipt.arrived_ns - candidates[*chosen].sent_ns));
  }
  return nearest;
}

const HeldSend* ChannelReader::SendBeforeHorizon(MessageKey message) const {
  const HeldSend* found = nullptr;
  ForEachOf(message, sends_, [&](int64_t index) {
    if (sends_[index].sent_ns() < receipts_.front().arrived_ns &&
        !arrivals_.Has(index)) {
      found = &sends_[index];
    }
    return found == nullptr;
  });
  const bool may_be_closed =
      sends_.last_closed() && message.seq <= sends_.highest_closed_seq();
  return found == nullptr && may_be_closed ? &*sends_.last_closed() : found;
}

bool ChannelReader::IsOldEnoughForHistory(const Match& match) {
  const HeldReceipt& receipt = receipts_.front();
  if (receipt.arrived_ns - first_arrival_ns_ > kHistoryReplayNs) {
    return false;
  }
  if (!match.found()) {
    const HeldSend* send = SendBeforeHorizon(receipt.key());
    if (send == nullptr || send->sent_ns() >= joined_ns_) {
      return false;
    }
    // Only a live writer replays its history.
    const Life& writer = context_.coverage.LifeOf(send->process);
    return !writer.HasKnownEnd() || writer.span.end_ns >= joined_ns_;
  }
  if (!first_live_delay_ns_) {
    first_live_delay_ns_ = FirstLiveDelay();
  }
  // The trace may have opened at this very receipt. Then only its age sets it
  // apart from a message that was on its way.
  const int64_t age_ns = receipt.arrived_ns - sends_[match.send].sent_ns();
  has_history_ |= age_ns > kOpeningNs && age_ns / 2 > *first_live_delay_ns_;
  return has_history_;
}

int64_t ChannelReader::FirstLiveDelay() const {
  for (int64_t i = receipts_.begin_index(); i < receipts_.end_index(); ++i) {
    // Writers in lockstep share a seq, so it must be new for all of them.
    bool is_live = true;
    int64_t delay_ns = -1;
    ForEachOf(receipts_[i].key(), sends_, [&](int64_t index) {
      const int64_t sent_ns = sends_[index].sent_ns();
      if (sent_ns <= receipts_[i].arrived_ns) {
        is_live &= sent_ns >= joined_ns_;
        delay_ns = receipts_[i].arrived_ns - sent_ns;
      }
      return true;
    });
    if (is_live && delay_ns >= 0) {
      return delay_ns;
    }
  }
  return 0;
}

bool ChannelReader::IsDuplicate() {
  const HeldReceipt& receipt = receipts_.front();
  bool has_arrived_before = false;
  ForEachOf(receipt.key(), sends_, [&](int64_t index) {
    has_arrived_before = arrivals_.Has(index);
    return !has_arrived_before;
  });
  if (!has_arrived_before) {
    return false;
  }
  const bool follows =
      std::exchange(last_duplicate_seq_, receipt.seq) + 1 == receipt.seq;
  duplicates_in_sequence_ =
      follows ? std::min(duplicates_in_sequence_, kMaxDuplicatesInSequence) + 1
              : 1;
  return duplicates_in_sequence_ <= kMaxDuplicatesInSequence;
}

bool ChannelReader::IsConcernedFrom(int64_t sent_ns) const {
  return !arrivals_.empty() ||
         (last_arrival_ns_ != kNoStamp &&
          sent_ns <= std::max(life().span.end_ns, life().absence.end_ns));
}

std::optional<Miss> ChannelReader::CloseMissed(int64_t send) {
  const bool came_as_history = arrivals_.Has(send);
  if (arrivals_.Contains(send)) {
    arrivals_.PopFront();
  }
  // A reader may join late, so it misses nothing before its first message.
  if (came_as_history || last_arrival_ns_ == kNoStamp) {
    return std::nullopt;
  }
  const int64_t sent_ns = sends_[send].sent_ns();
  TimeSpan due = {Shifted(sent_ns, std::min<int64_t>(last_delay_ns_, 0)),
                  Shifted(sent_ns, context_.horizon_ns)};
  std::optional<Miss::Outcome> outcome = Miss::kLost;
  if (arrivals_.empty()) {
    outcome = JudgeTrailingMiss(sent_ns);
  } else {
    next_arrival_ = std::max(next_arrival_, arrivals_.begin_index());
    while (!arrivals_.Has(next_arrival_)) {
      ++next_arrival_;
    }
    due.end_ns = std::max(due.begin_ns, arrivals_[next_arrival_]);
  }
  if (!outcome) {
    return std::nullopt;
  }
  Miss miss;
  miss.reader = id_;
  miss.outcome =
      context_.coverage.IsWhole(id_.process, due) ? *outcome : Miss::kMaybeLost;
  miss.last_arrival_ns = last_arrival_ns_;
  miss.is_trailing = arrivals_.empty();
  return miss;
}

// Returns nothing if the reader had left, or was shutting down with the others.
std::optional<Miss::Outcome> ChannelReader::JudgeTrailingMiss(int64_t sent_ns) {
  const Life& life = this->life();
  const Activity activity = context_.events.Of(id_.process);
  const int64_t moment_ns =
      context_.coverage.RecordingOf(id_.process).moment_ns;
  const int64_t due_ns = Shifted(sent_ns, std::max<int64_t>(last_delay_ns_, 0));

  // A trace that may grow has no end, and only its .meta file shows it alive.
  const bool has_end = life.span.end_ns != kMaxStampNs;
  const int64_t shutdown_ns =
      life.ends_before_recording ? kStillAtWorkNs : moment_ns;
  is_deaf_ |= activity.span.end_ns - due_ns > kStillAtWorkNs ||
              (has_end ? life.span.end_ns - due_ns > shutdown_ns
                       : life.ending == Ending::kUnclosed);
  if (is_deaf_ && sent_ns <= life.span.end_ns) {
    return Miss::kLost;
  }

  // Only a tool that listens may leave before the others.
  const bool is_missed = !life.MayLeave(activity);
  if (is_missed && !life.absence.empty() && sent_ns <= life.absence.end_ns) {
    is_absent_ |= life.is_restarted || life.absence.end_ns - due_ns > moment_ns;
    if (is_absent_) {
      return life.HasKnownEnd() ? Miss::kLost : Miss::kMaybeLost;
    }
  }
  return sent_ns <= life.span.end_ns ? std::optional(Miss::kUndecided)
                                     : std::nullopt;
}

void ChannelReader::ReleaseIfEnded(int64_t now_ns) {
  if (HasEnded(now_ns)) {
    receipts_.Release();
    if (arrivals_.empty()) {
      arrivals_.Release();
    }
  }
}

}  // namespace apollo::cyber::perf
