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

// The plain object behind Clock, whose header documents these members. It must
// outlive its subscriptions.
class SettableClock {
 public:
  struct State {
    proto::ClockMode mode;
    Time now;
  };

  explicit SettableClock(proto::ClockMode mode) : mode_(mode) {}

  // Acquire pairs with the releases in SetMode() and SetNow(): a reader of the
  // new mode or time sees the reset to 0, and all else the setter did before.
  proto::ClockMode mode() const {
    return mode_.load(std::memory_order_acquire);
  }
  Time Now() const {
    return mode() == proto::MODE_MOCK
               ? Time(mock_nanos_.load(std::memory_order_acquire))
               : Time::Now();
  }
  // Both at one instant, at the price of a lock.
  State Snapshot() const;
  // The mock time, or else monotonic time, with the jumps that led to it.
  Reading Read() const;

  // These do nothing and return false for an unknown mode, and outside mock
  // mode.
  bool SetMode(proto::ClockMode new_mode);
  bool SetNow(Time now);

  ClockSubscription Subscribe(std::function<void(const ClockJump&)> callback);

  bool SleepUntil(Time deadline);
  bool SleepFor(Duration duration);

 private:
  struct Subscriber;
  class Sleeper;
  using Subscribers = std::vector<std::shared_ptr<Subscriber>>;
  struct Announcement {
    ClockJump jump;
    Subscribers audience;
  };

  void Unsubscribe(const std::shared_ptr<Subscriber>& subscriber);
  void NoteJump(const ClockJump& jump);
  void Announce(const ClockJump& jump, std::unique_lock<std::mutex> lock);

  // Held from a change until every subscriber has heard of it, so that all hear
  // changes in order. A subscriber may itself make one.
  std::recursive_mutex change_mutex_;
  std::deque<Announcement> announcements_;

  // Guards the rest, though not reads of the atomics. Never held over a
  // callback.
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
