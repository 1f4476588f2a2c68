#include "cyber/time/wakeup.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace apollo {
namespace cyber {
namespace time_internal {

void Wakeup::Wait(uint32_t ticket, Time deadline) {
  // Unlike FUTEX_WAIT, this operation takes an absolute time.
  const timespec until = deadline.ToTimespec();
  syscall(SYS_futex, &notifications_, FUTEX_WAIT_BITSET_PRIVATE, ticket, &until,
          nullptr, FUTEX_BITSET_MATCH_ANY);
}

void Wakeup::NotifyAll() {
  notifications_.fetch_add(1, std::memory_order_release);
  syscall(SYS_futex, &notifications_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
