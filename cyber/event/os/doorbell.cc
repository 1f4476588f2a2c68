#include "cyber/event/os/doorbell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Leaves errno alone: the caller may be recording between a call and its check.
void Futex(std::atomic<uint32_t>* word, int operation, uint32_t value,
           const timespec* timeout) {
  const int saved_errno = errno;
  syscall(SYS_futex, word, operation, value, timeout, nullptr, 0);
  errno = saved_errno;
}

}  // namespace

void Doorbell::Ring() {
  ++rings_;
  if (sleepers_ > 0) {
    Futex(&rings_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr);
  }
}

void Doorbell::Sleep(uint32_t seen, std::chrono::nanoseconds timeout) {
  const timespec relative = {timeout.count() / std::nano::den,
                             timeout.count() % std::nano::den};
  ++sleepers_;
  Futex(&rings_, FUTEX_WAIT_PRIVATE, seen, &relative);
  --sleepers_;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
