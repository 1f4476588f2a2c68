#ifndef CYBER_EVENT_FORMAT_COMPACT_USAGES_H_
#define CYBER_EVENT_FORMAT_COMPACT_USAGES_H_

#include <cstdint>
#include <string>

#include "cyber/event/format/encoding.h"

namespace apollo {
namespace cyber {
namespace event {

// The unit of a usage's times. They are rounded up, and a reader cuts them to
// the stretch's length. So rounding never makes up any blocked time.
constexpr uint64_t kUsageUnitNs = 1000;

// The values of UsageFlag in compact_trace.proto. The common ones fit a byte.
struct UsageFlag {
  enum : uint32_t {
    kThread = 1 << 0,
    kLastCpu = 1 << 1,
    kFirstCpu = 1 << 2,
    kPreempted = 1 << 3,
    kReady = 1 << 4,
    kBlockedOn = 1 << 5,
    kPeriod = 1 << 6,
    kMajorFaults = 1 << 7,
    kUndivided = 1 << 8,
    kHandover = 1 << 9,
  };
};

// Encodes the list `usages` of one Block for CompactEncoder. Not thread-safe.
class CompactUsages {
 public:
  // `period_ns` may be 0, and `handover` null.
  __attribute__((always_inline)) void Add(const ThreadUsage& usage,
                                          uint64_t period_ns,
                                          const Handover* handover) {
    // Where events are dense, nearly every usage has no flag and a short time.
    const bool is_plain =
        (usage.preempted_ns | usage.ready_ns | usage.major_faults |
         usage.blocked_on | period_ns) == 0 &&
        !usage.is_undivided && handover == nullptr && usage.thread == thread_ &&
        usage.first_cpu == cpu_ && usage.last_cpu == cpu_;
    if (is_plain && usage.cpu_ns <= kMaxOneByteNs) {
      bytes_.push_back(0);
      bytes_.push_back(static_cast<char>(InUnits(usage.cpu_ns)));
    } else {
      AddWithFlags(usage, period_ns, handover);
    }
  }

  const std::string& bytes() const { return bytes_; }

  // Begins the list of another block.
  void Clear();

 private:
  static constexpr uint64_t kMaxOneByteNs = 127 * kUsageUnitNs;

  static uint64_t InUnits(uint64_t ns) {
    return ns / kUsageUnitNs + (ns % kUsageUnitNs != 0 ? 1 : 0);
  }

  void AddWithFlags(const ThreadUsage& usage, uint64_t period_ns,
                    const Handover* handover);

  std::string bytes_;
  // These are of the previous usage.
  uint32_t thread_ = 0;
  int16_t cpu_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_USAGES_H_
