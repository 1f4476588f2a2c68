#ifndef CYBER_EVENT_USAGE_STRETCH_H_
#define CYBER_EVENT_USAGE_STRETCH_H_

// The values that ThreadMeter works with. A stretch is any piece of a thread's
// or a coroutine's time that is measured, such as a run or a callback. All
// types are trivial, so that a scope which does not use them pays nothing.

#include <cstdint>

#include "cyber/event/format/event.h"

namespace apollo {
namespace cyber {
namespace event {

// Only the time off a CPU is counted, so that nothing has to be done while a
// thread just computes. A reading may correct a guess, so the times can fall.
struct OffCpuTotals {
  int64_t preempted_ns;
  int64_t blocked_ns;
  uint32_t major_faults;
  // Counts the additions to `blocked_ns` that may have held preempted time.
  uint32_t undivided;
};

// What a thread or a coroutine has accrued. All zeros is a new one.
struct UsageAccount {
  // The latest wait whose cause is known.
  struct Wait {
    uint64_t after_ticks;
    int64_t blocked_ns;
    BlockedOn cause;
  };

  uint32_t id;  // It is 0 until a meter first uses the account.
  // It moves on whenever the totals or the times below may have changed.
  uint32_t changes;
  OffCpuTotals totals;
  uint64_t suspended_ticks;
  uint64_t left_ticks;  // When it last left a thread.
  Wait wait;
  uint32_t open_stretches;
};

struct StretchStart {
  uint64_t ticks;
  uint64_t suspended_ticks;
  OffCpuTotals totals;
  uint64_t ready_ns;
  uint32_t account;
  uint32_t changes;
  uint32_t task;  // The low half of its id.
  int16_t cpu;
};

// A ThreadUsage whose length is still in ticks, so that its parts may exceed
// it. Pools hold this, so a change needs a new kPoolVersion.
struct StretchUsage {
  // Makes this cover `later` too.
  void Extend(const StretchUsage& later) {
    if (later.blocked_ns > blocked_ns) {
      blocked_on = later.blocked_on;
    }
    ticks += later.ticks;
    preempted_ns += later.preempted_ns;
    blocked_ns += later.blocked_ns;
    thread = later.thread;
    major_faults += later.major_faults;
    last_cpu = later.last_cpu;
    is_undivided |= later.is_undivided;
  }

  uint64_t ticks;  // Its length, without the time that it was suspended.
  uint64_t preempted_ns;
  uint64_t blocked_ns;
  uint64_t ready_ns;
  uint32_t thread;
  uint32_t major_faults;
  int16_t first_cpu;
  int16_t last_cpu;
  uint16_t blocked_on;
  uint16_t is_undivided;
};
static_assert(sizeof(StretchUsage) == 48, "it has no padding");

// The usage of a stretch that had one CPU throughout. Pools hold this too.
struct BriefUsage {
  static constexpr int kTickBits = 26;    // That is over 1 ms on any CPU.
  static constexpr int kThreadBits = 22;  // Linux has no larger ids.

  // Returns that of an empty stretch.
  static BriefUsage At(uint32_t thread, int16_t cpu) {
    return {(uint64_t{static_cast<uint16_t>(cpu)} << kThreadBits | thread)
            << kTickBits};
  }
  BriefUsage Lasting(uint64_t ticks) const { return {bits | ticks}; }

  StretchUsage Unpack() const {
    StretchUsage usage = {};
    usage.ticks = bits & ((1u << kTickBits) - 1);
    usage.thread = bits >> kTickBits & ((1u << kThreadBits) - 1);
    usage.first_cpu = usage.last_cpu =
        static_cast<int16_t>(bits >> (kTickBits + kThreadBits));
    return usage;
  }

  uint64_t bits;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_STRETCH_H_
