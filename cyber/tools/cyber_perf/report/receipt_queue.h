#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_RECEIPT_QUEUE_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_RECEIPT_QUEUE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "cyber/tools/cyber_perf/report/ring.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

constexpr uint32_t StageBit(int stage) { return uint32_t{1} << stage; }
inline int LowestStage(uint32_t stages) { return __builtin_ctz(stages); }
inline int HighestStage(uint32_t stages) { return 31 - __builtin_clz(stages); }

// The stages of one message in one reading process.
struct Receipt {
  int64_t& stamp(int stage) { return stamps_ns[stage - kFirstReaderStage]; }
  int64_t stamp(int stage) const {
    return stamps_ns[stage - kFirstReaderStage];
  }

  uint64_t seq;
  int64_t first_ns;
  uint32_t link;
  // How many places later the same seq arrived again soon after, or 0.
  uint16_t to_twin;
  // A bit for each stamp that is set. None once folded into an earlier twin.
  uint16_t stages;
  std::array<int64_t, kStageCount - kFirstReaderStage> stamps_ns;
};

// Gathers the stage lines of one channel in one reading process into receipts.
class ReceiptQueue {
 public:
  // Returns the index of the receipt that the line belongs to.
  int64_t Add(int stage, uint64_t seq, int64_t stamp_ns) {
    // Where a seq repeats, messages pass each stage in the order of arrival.
    int64_t newest = kNoIndex;
    int64_t index = kNoIndex;
    int64_t& passed = last_to_pass_[stage - kFirstReaderStage];
    receipts_.ForEach(seq, [&](int64_t candidate) {
      const bool is_newest = newest == kNoIndex;
      newest = is_newest ? candidate : newest;
      if ((is_newest || candidate > passed) &&
          Awaits(receipts_[candidate], stage, stamp_ns)) {
        index = candidate;
      }
      return candidate > passed;
    });
    if (index == kNoIndex && newest != kNoIndex && stage >= kFetch) {
      // These stages occur once for each reader in the process.
      index = newest;
      has_repeats_ = true;
    } else if (index == kNoIndex) {
      index = Open(seq, stamp_ns, newest);
    }
    Receipt& receipt = receipts_[index];
    receipt.stages |= StageBit(stage);
    receipt.stamp(stage) = stamp_ns;
    stages_seen_ |= StageBit(stage);
    passed = std::max(passed, index);
    return index;
  }

  Ring<Receipt>& receipts() { return receipts_; }
  const SeqRing<Receipt>& receipts() const { return receipts_; }

  uint32_t stages_seen() const { return stages_seen_; }

  // Whether some message had a stage twice, so the process has several readers.
  bool has_repeats() const { return has_repeats_; }

  // Whether the oldest receipt has had, or has missed, its last stages.
  bool FrontIsComplete() const {
    const auto passed = [&](int stage) {
      return (stages_seen_ & StageBit(stage)) == 0 ||
             last_to_pass_[stage - kFirstReaderStage] >=
                 receipts_.begin_index();
    };
    // NOTIFY may be stamped after the callback has begun.
    return passed(HighestStage(stages_seen_)) && passed(kNotify);
  }

 private:
  static constexpr int64_t kTwinWindowNs = 100'000'000;
  static constexpr int64_t kDisorderNs = 1'000'000;

  static bool Awaits(const Receipt& receipt, int stage, int64_t stamp_ns) {
    const uint32_t this_and_later = receipt.stages >> stage;
    return this_and_later == 0 ||
           (this_and_later % 2 == 0 &&
            (stage > kDispatch ||
             std::abs(stamp_ns - receipt.first_ns) <= kDisorderNs));
  }

  int64_t Open(uint64_t seq, int64_t stamp_ns, int64_t same_seq) {
    const int64_t index = receipts_.end_index();
    if (same_seq != kNoIndex && index - same_seq <= UINT16_MAX &&
        stamp_ns - receipts_[same_seq].first_ns <= kTwinWindowNs) {
      receipts_[same_seq].to_twin = static_cast<uint16_t>(index - same_seq);
    }
    Receipt& receipt = receipts_.Extend(seq);
    receipt.first_ns = stamp_ns;
    receipt.to_twin = 0;
    receipt.stages = 0;
    return index;
  }

  SeqRing<Receipt> receipts_;
  uint32_t stages_seen_ = 0;
  bool has_repeats_ = false;
  // For each stage, the index of the newest receipt that has it.
  std::array<int64_t, kStageCount - kFirstReaderStage> last_to_pass_ = {
      kNoIndex, kNoIndex, kNoIndex, kNoIndex,
      kNoIndex, kNoIndex, kNoIndex, kNoIndex};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_RECEIPT_QUEUE_H_
