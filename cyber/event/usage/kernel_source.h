#ifndef CYBER_EVENT_USAGE_KERNEL_SOURCE_H_
#define CYBER_EVENT_USAGE_KERNEL_SOURCE_H_

#include <cstdint>

#include "cyber/event/os/descriptor.h"
#include "cyber/event/usage/thread_source.h"

namespace apollo {
namespace cyber {
namespace event {

// What Linux tells an unprivileged thread about itself. One thread at a time
// uses it.
class KernelSource final : public ThreadSource {
 public:
  // Serves the calling thread from now on. `counts_cycles` is that of
  // SystemTickClock. With `may_open`, this holds a descriptor until Close(),
  // without which RunQueueNs() is unknown.
  void Open(bool counts_cycles, bool may_open);
  // Async-signal-safe, so that a forked child may call it for any thread.
  void Close();

  uint64_t Ticks() override;
  int64_t MonotonicNs() override;
  int Cpu() override;
  int64_t CpuNs() override;
  SchedulerCounts Counts() override;
  int64_t RunQueueNs() override;

 private:
  bool counts_cycles_ = false;
  Descriptor schedstat_;
};

// Returns the kernel's id of the calling thread.
uint32_t ThisThreadId();

// Returns the number under which /proc/self/task lists the calling thread, or 0
// if it does not. That is not its id if /proc is of another PID namespace.
uint32_t ThisThreadInProc();

// Finds what a thread of this process is blocked on, given its number from
// ThisThreadInProc(). Returns false if it is not blocked, or if the kernel does
// not say.
bool FindWait(uint32_t thread_in_proc, BlockedOn* cause);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_KERNEL_SOURCE_H_
