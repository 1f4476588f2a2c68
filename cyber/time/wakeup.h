#ifndef CYBER_TIME_WAKEUP_H_
#define CYBER_TIME_WAKEUP_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace apollo {
namespace cyber {
namespace time_internal {

// Lets threads wait until another thread notifies them or a timeout passes.
//
// It replaces std::condition_variable for two reasons. Its timeouts follow the
// monotonic clock, whereas the standard library's follow the wall clock before
// GCC 10. And it has no lock, so a real-time thread, a signal handler or a
// forked child can call NotifyAll().
//
//   producer:  ready = true;  wakeup.NotifyAll();
//   consumer:  wakeup.WaitFor(timeout, [&] { return ready.load(); });
//
// Every method is thread-safe and leaves errno unchanged.
class Wakeup {
 public:
  // Wakes every waiting thread. Makes a system call only if there is one.
  void NotifyAll();

  // Counts the calls of NotifyAll(), modulo 2^32. Read it before checking the
  // condition that you wait for, and pass it as `seen` below: a notification
  // that comes between the check and the wait is then not lost.
  uint32_t notifications() const { return notifications_.load(); }

  // Waits until `done()` is true, calling it again after each notification.
  // Returns false if `timeout` passes first.
  template <typename Predicate>
  bool WaitFor(std::chrono::nanoseconds timeout, Predicate done) {
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
      const uint32_t seen = notifications();
      if (done()) {
        return true;
      }
      const auto elapsed = std::chrono::steady_clock::now() - start;
      if (elapsed >= timeout) {
        return false;
      }
      SleepFor(seen, timeout - elapsed);
    }
  }

  // Waits until notifications() differs from `seen`. Returns false if `timeout`
  // passes first.
  bool WaitForNotification(uint32_t seen, std::chrono::nanoseconds timeout) {
    return WaitFor(timeout, [this, seen] { return notifications() != seen; });
  }

  // Sleeps until notifications() differs from `seen` or CLOCK_MONOTONIC reaches
  // `deadline`. A signal also ends the sleep, so call this in a loop.
  void SleepUntil(uint32_t seen, const timespec& deadline);

 private:
  void SleepFor(uint32_t seen, std::chrono::nanoseconds timeout);
  void Sleep(int futex_operation, uint32_t seen, const timespec& time);

  // Both are sequentially consistent. NotifyAll() increments `notifications_`
  // and then reads `sleepers_`; Sleep() increments `sleepers_` and then has the
  // kernel read `notifications_`. So either the notifier sees the sleeper, or
  // the kernel sees the new count and does not put the thread to sleep.
  std::atomic<uint32_t> notifications_{0};
  std::atomic<uint32_t> sleepers_{0};
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_WAKEUP_H_
