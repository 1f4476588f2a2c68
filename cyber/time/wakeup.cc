#include "cyber/time/wakeup.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

// Preserves errno, because a program may record an event between a failed
// system call and its check of errno.
void Futex(std::atomic<uint32_t>* word, int operation, uint32_t value,
           const timespec* time) {
  const int saved_errno = errno;
  syscall(SYS_futex, word, operation, value, time, nullptr,
          FUTEX_BITSET_MATCH_ANY);
  errno = saved_errno;
}

}  // namespace

void Wakeup::NotifyAll() {
  ++notifications_;
  if (sleepers_ > 0) {
    Futex(&notifications_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr);
  }
}

void Wakeup::SleepUntil(uint32_t seen, const timespec& deadline) {
  // FUTEX_WAIT_BITSET takes an absolute time, and FUTEX_WAIT a relative one.
  Sleep(FUTEX_WAIT_BITSET_PRIVATE, seen, deadline);
}

void Wakeup::SleepFor(uint32_t seen, std::chrono::nanoseconds timeout) {
  Sleep(FUTEX_WAIT_PRIVATE, seen,
        {timeout.count() / std::nano::den, timeout.count() % std::nano::den});
}

void Wakeup::Sleep(int futex_operation, uint32_t seen, const timespec& time) {
  ++sleepers_;
  Futex(&notifications_, futex_operation, seen, &time);
  --sleepers_;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
