#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_SEND_LOG_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_SEND_LOG_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/receipt_queue.h"
#include "cyber/tools/cyber_perf/pairing/stages.h"

namespace apollo::cyber::perf {

// The stages of one message in its writer, until it is closed.
struct HeldSend {
  int64_t sent_ns() const {
    return stamps_ns[IndexOf(TransPerf::TRANSMIT_BEGIN)];
  }

  uint64_t seq;
  // A stage that was not recorded has kNoStamp.
  std::array<int64_t, kWriterStageCount> stamps_ns;
  uint32_t link;
  WriterId writer;
  int process : 24;
  // Whether a Delivery, or a Miss that is not undecided, has referred to it.
  bool has_outcome;
};

// When a channel's held sends arrived at one reader. It reaches only from the
// first that did to the last, so a short visit takes little memory.
class Arrivals : public Ring<int64_t> {
 public:
  bool Has(int64_t send) const {
    return Contains(send) && (*this)[send] != kNoStamp;
  }

  void Set(int64_t send, int64_t arrived_ns) {
    Reach(send, kNoStamp);
    (*this)[send] = arrived_ns;
  }
};

// The best send for a receipt, and how far in time it and the next best lie.
struct Match {
  // A send fits clearly better than another if it is over this many times
  // nearer.
  static constexpr int64_t kClearFactor = 4;

  bool found() const { return send != kNoIndex; }
  bool close_call() const {
    // Writers this close may be in lockstep, and a guess may have any of them.
    constexpr int64_t kLockstepNs = 50'000'000;
    return found() && (runner_up_ns / kClearFactor <= distance_ns ||
                       (is_guess && runner_up_ns <= kLockstepNs));
  }

  int64_t send = kNoIndex;
  int64_t distance_ns = INT64_MAX;
  int64_t runner_up_ns = INT64_MAX;
  // Whether the seq has more sends than receipts, or fewer, to choose among.
  bool is_guess = false;
};

// The sends of a channel that a receipt may yet pair with, oldest first. The
// index of a send is the number in its SendId.
class SendLog : public SeqRing<HeldSend> {
 public:
  // Returns the new send's index.
  int64_t Begin(int process, MessageKey message, int64_t stamp_ns) {
    HeldSend& send = Extend(message.seq);
    send.writer = message.writer;
    send.stamps_ns = {stamp_ns, kNoStamp, kNoStamp};
    send.process = process;
    send.has_outcome = false;
    return end_index() - 1;
  }

  // Adds a later stage to the process's newest send of `seq`, if there is one.
  void AddStage(int process, TransPerf stage, uint64_t seq, int64_t stamp_ns) {
    ForEach(seq, [&](int64_t index) {
      HeldSend& send = (*this)[index];
      if (send.process == process) {
        send.stamps_ns[IndexOf(stage)] = stamp_ns;
      }
      return send.process != process;
    });
  }

  // Finds the send of the receipt's seq that is nearest in time, within the
  // horizon, and that has not arrived at this reader yet. Another process's
  // send may be later than the receipt, since clocks differ.
  Match Find(const HeldReceipt& receipt, int reader_process,
             const Arrivals& arrivals, int64_t horizon_ns) const {
    Match match;
    const auto consider = [&](int64_t index) {
      const HeldSend& send = (*this)[index];
      const int64_t delay_ns = receipt.arrived_ns - send.sent_ns();
      const int64_t distance_ns = std::abs(delay_ns);
      if (distance_ns <= horizon_ns &&
          (delay_ns >= 0 || send.process != reader_process) &&
          !arrivals.Has(index)) {
        match.runner_up_ns = std::min(match.runner_up_ns,
                                      std::max(match.distance_ns, distance_ns));
        if (distance_ns <= match.distance_ns) {
          match.send = index;
          match.distance_ns = distance_ns;
        }
      }
      return true;
    };
    if (!ForEachOf(receipt.key(), *this, consider)) {
      // Too many sends share the seq, as when a program always gives 0. Only
      // those around the receipt's time are looked at.
      match = {};
      const int64_t middle = PartitionPoint([&](const HeldSend& send) {
        return send.sent_ns() <= receipt.arrived_ns;
      });
      for (int64_t index = middle + kNeighbours; index >= middle - kNeighbours;
           --index) {
        if (Contains(index) && (*this)[index].seq == receipt.seq &&
            MayBeOneWriter((*this)[index].writer, receipt.writer)) {
          consider(index);
        }
      }
    }
    return match;
  }

  // Lets go of the oldest send.
  void CloseOldest() {
    highest_closed_seq_ = std::max(highest_closed_seq_, front().seq);
    last_closed_ = front();
    PopFront();
  }

  const std::optional<HeldSend>& last_closed() const { return last_closed_; }
  uint64_t highest_closed_seq() const { return highest_closed_seq_; }

 private:
  static constexpr int64_t kNeighbours = 128;

  uint64_t highest_closed_seq_ = 0;
  std::optional<HeldSend> last_closed_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_SEND_LOG_H_
