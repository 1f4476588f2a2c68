#include "cyber/event/format/compact_usages.h"

#include "cyber/event/format/wire_format.h"

namespace apollo {
namespace cyber {
namespace event {

void CompactUsages::AddWithFlags(const ThreadUsage& usage, uint64_t period_ns,
                                 const Handover* handover) {
  uint32_t flags = usage.is_undivided ? uint32_t{UsageFlag::kUndivided} : 0;
  char numbers[11 * kMaxVarintBytes];
  char* end = PutVarint(InUnits(usage.cpu_ns), numbers);
  const auto add_unless_zero = [&flags, &end](uint32_t flag, uint64_t number) {
    if (number != 0) {
      flags |= flag;
      end = PutVarint(number, end);
    }
  };
  add_unless_zero(UsageFlag::kThread, ZigZag(int64_t{usage.thread} - thread_));
  add_unless_zero(UsageFlag::kLastCpu, ZigZag(usage.last_cpu - cpu_));
  add_unless_zero(UsageFlag::kFirstCpu,
                  ZigZag(usage.first_cpu - usage.last_cpu));
  add_unless_zero(UsageFlag::kPreempted, InUnits(usage.preempted_ns));
  add_unless_zero(UsageFlag::kReady, InUnits(usage.ready_ns));
  add_unless_zero(UsageFlag::kBlockedOn, usage.blocked_on);
  add_unless_zero(UsageFlag::kPeriod, InUnits(period_ns));
  add_unless_zero(UsageFlag::kMajorFaults, usage.major_faults);
  if (handover != nullptr) {
    flags |= UsageFlag::kHandover;
    end = PutVarint(handover->waited_ns, PutVarint(handover->taken_ns, end));
  }
  AppendVarint(flags, &bytes_);
  bytes_.append(numbers, end - numbers);
  thread_ = usage.thread;
  cpu_ = usage.last_cpu;
  if (handover != nullptr) {
    Add(handover->earlier, /*period_ns=*/0, /*handover=*/nullptr);
  }
}

void CompactUsages::Clear() {
  bytes_.clear();
  thread_ = 0;
  cpu_ = 0;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
