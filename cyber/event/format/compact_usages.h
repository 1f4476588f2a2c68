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
  void Add(const ThreadUsage& usage, uint64_t period_ns,
           const Handover* handover);

  const std::string& bytes() const { return bytes_; }

  // Begins the list of another block.
  void Clear();

 private:
  std::string bytes_;
  // These are of the previous usage.
  uint32_t thread_ = 0;
  int16_t cpu_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_USAGES_H_
