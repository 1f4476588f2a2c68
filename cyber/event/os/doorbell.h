#ifndef CYBER_EVENT_OS_DOORBELL_H_
#define CYBER_EVENT_OS_DOORBELL_H_

#include <atomic>
#include <chrono>
#include <cstdint>

namespace apollo {
namespace cyber {
namespace event {

// Wakes threads without a lock, so a real-time thread or an exit from a signal
// handler can ring it. Timeouts are on the monotonic clock. Thread-safe.
class Doorbell {
 public:
  // Makes a system call only if a thread is waiting.
  void Ring();

  uint32_t rings() const { return rings_.load(); }

  // Waits until `done()`, which is asked again after each Ring(). False if the
  // time ran out first.
  template <typename Predicate>
  bool WaitFor(std::chrono::nanoseconds timeout, Predicate done) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    for (;;) {
      const uint32_t seen = rings();
      if (done()) {
        return true;
      }
      const auto left = deadline - std::chrono::steady_clock::now();
      if (left <= left.zero()) {
        return false;
      }
      Sleep(seen, left);
    }
  }

  // Waits until rings() is no longer `seen`.
  bool WaitForRing(uint32_t seen, std::chrono::nanoseconds timeout) {
    return WaitFor(timeout, [this, seen] { return rings() != seen; });
  }

 private:
  void Sleep(uint32_t seen, std::chrono::nanoseconds timeout);

  // Sequentially consistent: either Ring() sees the sleeper, or the kernel sees
  // the new count and does not put it to sleep.
  std::atomic<uint32_t> rings_{0};
  std::atomic<uint32_t> sleepers_{0};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_DOORBELL_H_
