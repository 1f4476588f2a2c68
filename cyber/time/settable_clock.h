#ifndef CYBER_TIME_SETTABLE_CLOCK_H_
#define CYBER_TIME_SETTABLE_CLOCK_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cyber/time/clock_jump.h"
#include "cyber/time/time.h"
#include "cyber/time/time_source.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// Implements Clock without being a singleton; clock.h documents the methods. It
// must outlive its subscriptions. Thread-safe.
class SettableClock {
 public:
  struct State {
    proto::ClockMode mode;
    Time now;
  };

  explicit SettableClock(proto::ClockMode mode) : mode_(mode) {}

  // These acquire loads pair with the release stores in SetMode() and SetNow().
  // A thread that reads the new mode or time also sees everything that the
  // setter did before, including the reset of the mock time to 0.
  proto::ClockMode mode() const {
    return mode_.load(std::memory_order_acquire);
  }
  Time Now() const {
    return mode() == proto::MODE_MOCK
               ? Time(mock_nanos_.load(std::memory_order_acquire))
               : Time::Now();
  }
  // Returns the mode and the time of one instant. Takes a lock.
  State Snapshot() const;
  // Returns the mock time in mock mode and monotonic time otherwise, together
  // with the jumps so far.
  Reading Read() const;

  // SetMode() does nothing and returns false for an unknown mode. SetNow() does
  // the same outside mock mode.
  bool SetMode(proto::ClockMode new_mode);
  bool SetNow(Time now);

  ClockSubscription Subscribe(std::function<void(const ClockJump&)> callback);

  bool SleepUntil(Time deadline);
  bool SleepFor(Duration duration);

 private:
  struct Subscriber;
  class Sleeper;
  using Subscribers = std::vector<std::shared_ptr<Subscriber>>;
  struct Notification {
    ClockJump jump;
    Subscribers recipients;
  };

  void Unsubscribe(const std::shared_ptr<Subscriber>& subscriber);
  void RecordJump(const ClockJump& jump);
  void NotifySubscribers(const ClockJump& jump,
                         std::unique_lock<std::mutex> lock);

  // This is held from a change until every subscriber has been notified, so
  // that all see the changes in order. It is recursive because a subscriber may
  // itself change the clock.
  std::recursive_mutex change_mutex_;
  std::deque<Notification> pending_notifications_;

  // This guards the members below, except for reads of the atomics. It is never
  // held during a callback.
  mutable std::mutex mutex_;
  Subscribers subscribers_;
  JumpHistory jumps_;
  std::atomic<proto::ClockMode> mode_;
  std::atomic<uint64_t> mock_nanos_{0};
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_SETTABLE_CLOCK_H_
