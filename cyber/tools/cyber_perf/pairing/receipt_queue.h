#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_RECEIPT_QUEUE_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_RECEIPT_QUEUE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/stages.h"

namespace apollo::cyber::perf {

// Is like SeqRing::ForEach(), but passes over the messages of other writers.
template <typename Message, typename Visit>
bool ForEachOf(MessageKey key, const SeqRing<Message>& messages, Visit visit) {
  return messages.ForEach(key.seq, [&](int64_t index) {
    return !MayBeOneWriter(key.writer, messages[index].writer) || visit(index);
  });
}

// The stages of one message in one reading process, until it is settled.
struct HeldReceipt {
  MessageKey key() const { return {writer, seq}; }
  // `stage` must be among `stages`.
  int64_t stamp(TransPerf stage) const {
    return stamps_ns[IndexOf(stage) - kWriterStageCount];
  }
  void Set(TransPerf stage, int64_t stamp_ns) {
    stages.Add(stage);
    stamps_ns[IndexOf(stage) - kWriterStageCount] = stamp_ns;
  }

  uint64_t seq;
  int64_t arrived_ns;
  uint32_t link;
  WriterId writer;
  // How many places later the same seq arrived again soon after, or 0.
  uint16_t to_repeat;
  // It is empty once this receipt is merged into an earlier one.
  StageSet stages;
  std::array<int64_t, kReaderStageCount> stamps_ns;
};

// Gathers the stages of one channel in one reading process into receipts. The
// index of a receipt is the number in its ReceiptId.
class ReceiptQueue : public SeqRing<HeldReceipt> {
 public:
  ReceiptQueue() { newest_with_stage_.fill(kNoIndex); }

  // Returns the index of the receipt that the stage belongs to.
  int64_t Add(TransPerf stage, MessageKey message, int64_t stamp_ns) {
    // Where a seq repeats, its messages pass each stage in the order of their
    // arrival. So the stage goes to the oldest receipt that is yet to pass it.
    int64_t newest = kNoIndex;
    int64_t index = kNoIndex;
    const int64_t passed =
        newest_with_stage_[IndexOf(stage) - kWriterStageCount];
    ForEachOf(message, *this, [&](int64_t candidate) {
      const bool is_newest = newest == kNoIndex;
      newest = is_newest ? candidate : newest;
      if ((is_newest || candidate > passed) &&
          Awaits((*this)[candidate], stage, stamp_ns)) {
        index = candidate;
      }
      return candidate > passed;
    });
    if (index == kNoIndex && newest != kNoIndex && stage >= TransPerf::FETCH) {
      // These stages occur once for each callback on the channel.
      index = newest;
      has_several_callbacks_ = true;
    } else if (index == kNoIndex) {
      index = Open(message.seq, stamp_ns, newest);
    }
    (*this)[index].writer |= message.writer;
    return SetStage(index, stage, stamp_ns);
  }

  // Is like Add(), for a stage of the message that was dispatched at
  // `dispatch_ns`. That tells apart the receipts of one seq that have no ids.
  int64_t AddAfterDispatch(TransPerf stage, MessageKey message,
                           int64_t dispatch_ns, int64_t stamp_ns) {
    int64_t index = kNoIndex;
    ForEachOf(message, *this, [&](int64_t candidate) {
      const HeldReceipt& receipt = (*this)[candidate];
      if (receipt.stages.Has(TransPerf::DISPATCH) &&
          receipt.stamp(TransPerf::DISPATCH) == dispatch_ns) {
        index = candidate;
      }
      return index == kNoIndex;
    });
    if (index == kNoIndex) {
      return Add(stage, message, stamp_ns);
    }
    has_several_callbacks_ |= (*this)[index].stages.Has(stage);
    return SetStage(index, stage, stamp_ns);
  }

  StageSet stages_seen() const { return stages_seen_; }

  // Whether the process has been seen to give one message to several callbacks.
  bool has_several_callbacks() const { return has_several_callbacks_; }

  // Returns whether the oldest receipt has had, or has missed, its last stages.
  bool FrontIsComplete() const {
    const auto is_past = [&](TransPerf stage) {
      return !stages_seen_.Has(stage) ||
             newest_with_stage_[IndexOf(stage) - kWriterStageCount] >=
                 begin_index();
    };
    // NOTIFY may be stamped after the callback has begun.
    return is_past(stages_seen_.last()) && is_past(TransPerf::NOTIFY);
  }

 private:
  static constexpr int64_t kRepeatWindowNs = 100'000'000;
  static constexpr int64_t kDisorderNs = 1'000'000;

  // A receipt takes a stage that is later than all that it has. It also takes
  // an earlier one that it lacks, since threads record slightly out of order.
  static bool Awaits(const HeldReceipt& receipt, TransPerf stage,
                     int64_t stamp_ns) {
    return receipt.stages.From(stage).empty() ||
           (!receipt.stages.Has(stage) &&
            (stage > TransPerf::DISPATCH ||
             std::abs(stamp_ns - receipt.arrived_ns) <= kDisorderNs));
  }

  int64_t SetStage(int64_t index, TransPerf stage, int64_t stamp_ns) {
    (*this)[index].Set(stage, stamp_ns);
    stages_seen_.Add(stage);
    int64_t& passed = newest_with_stage_[IndexOf(stage) - kWriterStageCount];
    passed = std::max(passed, index);
    return index;
  }

  int64_t Open(uint64_t seq, int64_t stamp_ns, int64_t same_seq) {
    const int64_t index = end_index();
    if (same_seq != kNoIndex && index - same_seq <= UINT16_MAX &&
        stamp_ns - (*this)[same_seq].arrived_ns <= kRepeatWindowNs) {
      (*this)[same_seq].to_repeat = static_cast<uint16_t>(index - same_seq);
    }
    HeldReceipt& receipt = Extend(seq);
    receipt.arrived_ns = stamp_ns;
    receipt.writer = kUnknownWriter;
    receipt.to_repeat = 0;
    receipt.stages = {};
    return index;
  }

  StageSet stages_seen_;
  bool has_several_callbacks_ = false;
  std::array<int64_t, kReaderStageCount> newest_with_stage_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_RECEIPT_QUEUE_H_
