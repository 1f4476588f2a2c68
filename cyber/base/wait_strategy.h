#ifndef CYBER_BASE_WAIT_STRATEGY_H_
#define CYBER_BASE_WAIT_STRATEGY_H_

// A wait strategy decides what a thread does while a BoundedQueue has no
// element, or no room, for it.
//
//   strategy       wakes after             costs while waiting
//   Sleep          up to its sleep time    a wake-up per sleep
//   Block          a notification          nothing
//   TimeoutBlock   the same, or gives up   nothing
//   Yield          its next time slice     a core, if nobody else wants it
//   BusySpin       nanoseconds             a core
//
// Every member is safe from any thread.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace apollo {
namespace cyber {
namespace base {

class WaitStrategy {
 public:
  // Describes what a thread waits for.
  struct Need {
    bool is_room;                  // If false, it needs an element.
    std::function<bool()> is_met;  // This reads the queue with seq_cst loads.
  };

  virtual ~WaitStrategy() = default;

  // The queue calls NotifyOne() after each enqueue, and NotifyRoom() after each
  // dequeue.
  virtual void NotifyOne() {}
  virtual void NotifyRoom() {}

  // Ends every wait, present and future.
  virtual void BreakAllWait() {}

  // Waits once. True means "try again", false "give up".
  virtual bool EmptyWait() = 0;

  // The queue waits through this method. A strategy that blocks must override
  // it and check `need`, or it would miss a change that came between the
  // queue's failed attempt and the wait.
  virtual bool WaitFor(const Need& /*need*/) { return EmptyWait(); }
};

class SleepWaitStrategy : public WaitStrategy {
 public:
  SleepWaitStrategy() = default;
  explicit SleepWaitStrategy(uint64_t sleep_time_us)
      : sleep_time_us_(sleep_time_us) {}

  bool EmptyWait() override {
    std::this_thread::sleep_for(std::chrono::microseconds(sleep_time_us_));
    return true;
  }

  void SetSleepTimeMicroSeconds(uint64_t sleep_time_us) {
    sleep_time_us_ = sleep_time_us;
  }

 private:
  std::atomic<uint64_t> sleep_time_us_{10000};
};

class YieldWaitStrategy : public WaitStrategy {
 public:
  bool EmptyWait() override {
    std::this_thread::yield();
    return true;
  }
};

class BusySpinWaitStrategy : public WaitStrategy {
 public:
  bool EmptyWait() override { return true; }
};

// A notification takes the lock only while a thread waits for it.
class BlockWaitStrategy : public WaitStrategy {
 public:
  void NotifyOne() override { Notify(&for_element_); }
  void NotifyRoom() override { Notify(&for_room_); }

  void BreakAllWait() override {
    std::lock_guard<std::mutex> lock(mutex_);
    is_broken_ = true;
    for_element_.wake_up.notify_all();
    for_room_.wake_up.notify_all();
  }

  // Blocks until notified or broken.
  bool EmptyWait() override {
    while (!BlockFor(LongestWait())) {
    }
    return true;
  }

  // Waits through EmptyWait(), which a subclass may have overridden, and passes
  // `need` on in a thread-local variable.
  bool WaitFor(const Need& need) override {
    struct Scope {
      const Need* outer;
      ~Scope() { ThisThreadsNeed() = outer; }
    } const scope{std::exchange(ThisThreadsNeed(), &need)};
    return EmptyWait();
  }

 protected:
  // A century is far from overflowing a deadline in nanoseconds.
  static constexpr std::chrono::milliseconds LongestWait() {
    return std::chrono::hours(100 * 365 * 24);
  }

  // Returns false if `timeout` passed with no notification.
  bool BlockFor(std::chrono::milliseconds timeout) {
    const Need* need = ThisThreadsNeed();
    Waiters& waiters =
        need != nullptr && need->is_room ? for_room_ : for_element_;
    std::unique_lock<std::mutex> lock(mutex_);
    const uint64_t seen = waiters.notifications;
    // This increment and is_met() pair with the queue's claim of a slot and the
    // load in Notify(). All four are seq_cst, so either this thread sees the
    // claim or the claimant sees this thread.
    ++waiters.count;
    const bool woken = waiters.wake_up.wait_for(lock, timeout, [&] {
      return is_broken_ || waiters.notifications != seen ||
             (need != nullptr && need->is_met());
    });
    --waiters.count;
    return woken;
  }

 private:
  // Producers and consumers wait separately, so neither takes the other's
  // wake-up.
  struct Waiters {
    std::atomic<int> count{0};
    uint64_t notifications = 0;  // Guarded by mutex_.
    std::condition_variable wake_up;
  };

  static const Need*& ThisThreadsNeed() {
    static thread_local const Need* need = nullptr;
    return need;
  }

  void Notify(Waiters* waiters) {
    if (waiters->count.load() == 0) {
      return;
    }
    {
      std::lock_guard<std::mutex> lock(mutex_);
      ++waiters->notifications;
    }
    waiters->wake_up.notify_one();
  }

  std::mutex mutex_;
  bool is_broken_ = false;  // Guarded by mutex_.
  Waiters for_element_;
  Waiters for_room_;
};

// Gives up after `timeout_ms` without a notification. The default is 100 ms.
class TimeoutBlockWaitStrategy : public BlockWaitStrategy {
 public:
  TimeoutBlockWaitStrategy() = default;
  explicit TimeoutBlockWaitStrategy(uint64_t timeout_ms)
      : timeout_ms_(timeout_ms) {}

  bool EmptyWait() override {
    return BlockFor(std::chrono::milliseconds(
        std::min<uint64_t>(timeout_ms_, LongestWait().count())));
  }

  void SetTimeout(uint64_t timeout_ms) { timeout_ms_ = timeout_ms; }

 private:
  std::atomic<uint64_t> timeout_ms_{100};
};

}  // namespace base
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BASE_WAIT_STRATEGY_H_
