#ifndef CYBER_EVENT_USAGE_THREAD_SOURCE_H_
#define CYBER_EVENT_USAGE_THREAD_SOURCE_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/format/event.h"

namespace apollo {
namespace cyber {
namespace event {

// What the kernel has counted since a thread began.
struct SchedulerCounts {
  static constexpr int64_t kUnknown = -1;

  int64_t voluntary_switches = kUnknown;
  int64_t forced_switches = kUnknown;
  int64_t major_faults = 0;
};

// Tells one thread about itself. Only that thread calls it. No method changes
// errno.
class ThreadSource {
 public:
  virtual uint64_t Ticks() = 0;
  virtual int64_t MonotonicNs() = 0;
  // Returns -1 if unknown.
  virtual int Cpu() = 0;

  // Each of these is a system call. The times are negative if unknown.
  virtual int64_t CpuNs() = 0;
  virtual SchedulerCounts Counts() = 0;
  virtual int64_t RunQueueNs() = 0;

 protected:
  ~ThreadSource() = default;
};

// Lets another thread tell a measured thread what it was blocked on. An
// interval is the time between two calls of the thread's meter, and is named by
// the ticks at which it began. A note names its interval, so one that comes
// late is ignored. Nothing else is published, so all accesses are relaxed.
class WaitNote {
 public:
  // These two are for the measured thread. An interval of 0 is not watched.
  void Enter(uint64_t interval) {
    interval_.store(interval, std::memory_order_relaxed);
  }
  BlockedOn CauseIn(uint64_t interval) const {
    const uint64_t note = note_.load(std::memory_order_relaxed);
    return IsFor(note, interval) ? static_cast<BlockedOn>(note & kCauseMask)
                                 : BlockedOn::UNKNOWN;
  }

  // These two are for one watching thread. If it sees different causes in one
  // interval, the cause is unknown.
  uint64_t interval() const {
    return interval_.load(std::memory_order_relaxed);
  }
  void Leave(uint64_t interval, BlockedOn cause) {
    const uint64_t earlier = note_.load(std::memory_order_relaxed);
    const uint64_t note = interval << kCauseBits | static_cast<uint64_t>(cause);
    note_.store(
        IsFor(earlier, interval) && earlier != note ? note & ~kCauseMask : note,
        std::memory_order_relaxed);
  }

 private:
  static constexpr int kCauseBits = 2;
  static constexpr uint64_t kCauseMask = (1 << kCauseBits) - 1;

  static bool IsFor(uint64_t note, uint64_t interval) {
    return (note & ~kCauseMask) == interval << kCauseBits;
  }

  std::atomic<uint64_t> interval_{0};
  std::atomic<uint64_t> note_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_THREAD_SOURCE_H_
