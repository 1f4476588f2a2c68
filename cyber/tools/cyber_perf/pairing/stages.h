#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_STAGES_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_STAGES_H_

#include <array>
#include <cstdint>

#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

constexpr int IndexOf(TransPerf stage) { return static_cast<int>(stage); }

// A reading process records the stages from this one on.
constexpr TransPerf kFirstReaderStage = TransPerf::MESSAGE_ARRIVE;
constexpr int kWriterStageCount = IndexOf(kFirstReaderStage);
constexpr int kReaderStageCount = kStageCount - kWriterStageCount;

// A set of stages. Iteration gives them in the order that a message passes
// them.
class StageSet {
 public:
  static StageSet All() { return Of((1 << kStageCount) - 1); }

  bool empty() const { return bits_ == 0; }
  bool Has(TransPerf stage) const { return (bits_ & Bit(stage)) != 0; }

  // The set must not be empty.
  TransPerf first() const {
    return static_cast<TransPerf>(__builtin_ctz(bits_));
  }
  TransPerf last() const {
    return static_cast<TransPerf>(31 - __builtin_clz(bits_));
  }

  StageSet Before(TransPerf stage) const {
    return Of(bits_ & (Bit(stage) - 1));
  }
  StageSet From(TransPerf stage) const { return Of(bits_ & ~(Bit(stage) - 1)); }
  StageSet After(TransPerf stage) const {
    return Of(From(stage).bits_ & ~Bit(stage));
  }

  void Add(TransPerf stage) { bits_ |= Bit(stage); }

  // A set is its own iterator: advancing removes the first stage.
  StageSet begin() const { return *this; }
  StageSet end() const { return {}; }
  TransPerf operator*() const { return first(); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator!=(StageSet other) const { return bits_ != other.bits_; }

 private:
  static uint32_t Bit(TransPerf stage) { return uint32_t{1} << IndexOf(stage); }
  static StageSet Of(uint32_t bits) {
    StageSet set;
    set.bits_ = static_cast<uint16_t>(bits);
    return set;
  }

  uint16_t bits_ = 0;
};

// When a message passed each of the stages that the trace has of it.
class StageStamps {
 public:
  StageSet stages() const { return stages_; }
  // `stage` must be among stages().
  int64_t operator[](TransPerf stage) const {
    return stamps_ns_[IndexOf(stage)];
  }

  void Set(TransPerf stage, int64_t stamp_ns) {
    stages_.Add(stage);
    stamps_ns_[IndexOf(stage)] = stamp_ns;
  }

 private:
  StageSet stages_;
  // Clearing these for every message would take longer than setting them.
  std::array<int64_t, kStageCount> stamps_ns_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_STAGES_H_
