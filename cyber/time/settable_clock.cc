#include "cyber/time/settable_clock.h"

#include <algorithm>
#include <exception>
#include <string>
#include <utility>

#include "cyber/state.h"
#include "cyber/time/logging.h"
#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace time_internal {

struct SettableClock::Subscriber {
  void Notify(const ClockJump& jump) {
    std::lock_guard<std::recursive_mutex> lock(call_mutex);
    if (cancelled) {
      return;
    }
    try {
      callback(jump);
    } catch (const std::exception& exception) {
      LogError(std::string("A clock subscriber threw: ") + exception.what());
    } catch (...) {
      LogError("A clock subscriber threw");
    }
  }

  std::function<void(const ClockJump&)> callback;
  // This is recursive so that a callback can cancel its own subscription.
  std::recursive_mutex call_mutex;
  bool cancelled = false;
};

// Performs one sleep. It subscribes to every jump, so it also wakes for a time
// or a mode that has changed again before the sleeping thread runs.
class SettableClock::Sleeper {
 public:
  explicit Sleeper(SettableClock* clock) {
    std::lock_guard<std::mutex> lock(mutex_);
    subscription_ =
        clock->Subscribe([this](const ClockJump& jump) { OnJump(jump); });
    start_ = clock->Snapshot();
    latest_mock_time_ = start_.now;
  }

  const State& start() const { return start_; }

  // `deadline` is on the mock clock in mock mode, and otherwise on
  // `real_clock`.
  bool Until(Time deadline, Time (*real_clock)()) {
    const bool mocked = start_.mode == proto::MODE_MOCK;
    for (bool has_waited = false;; has_waited = true) {
      const uint32_t seen = wakeup_.notifications();
      std::unique_lock<std::mutex> lock(mutex_);
      const Duration left =
          deadline - (mocked ? latest_mock_time_ : real_clock());
      if (left <= Duration()) {
        return true;
      }
      // At shutdown the sleep still waits once. Otherwise a loop that ignores
      // the result would spin.
      if (mode_changed_ || (has_waited && IsShutdown())) {
        return false;
      }
      lock.unlock();
      const Duration timeout = mocked ? kShutdownPollInterval
                                      : std::min(left, kShutdownPollInterval);
      wakeup_.SleepUntil(seen, (Time::MonoTime() + timeout).ToTimespec());
    }
  }

 private:
  void OnJump(const ClockJump& jump) {
    std::lock_guard<std::mutex> lock(mutex_);
    mode_changed_ |= jump.to_mode != start_.mode;
    if (!mode_changed_) {
      latest_mock_time_ = std::max(latest_mock_time_, jump.to);
    }
    wakeup_.NotifyAll();
  }

  std::mutex mutex_;
  State start_{};
  Time latest_mock_time_;
  bool mode_changed_ = false;
  Wakeup wakeup_;
  // This is declared last so that it is cancelled before the members that its
  // callback uses are destroyed.
  ClockSubscription subscription_;
};

SettableClock::State SettableClock::Snapshot() const {
  std::lock_guard<std::mutex> lock(mutex_);
  return {mode(), Now()};
}

Reading SettableClock::Read() const {
  std::lock_guard<std::mutex> lock(mutex_);
  const bool mocked = mode() == proto::MODE_MOCK;
  return {mocked ? Now() : Time::MonoTime(), mocked, jumps_};
}

bool SettableClock::SetMode(proto::ClockMode new_mode) {
  if (new_mode != proto::MODE_CYBER && new_mode != proto::MODE_MOCK) {
    return false;
  }
  std::lock_guard<std::recursive_mutex> change(change_mutex_);
  std::unique_lock<std::mutex> lock(mutex_);
  ClockJump jump{Now(), Time(), mode(), new_mode};
  if (new_mode == proto::MODE_MOCK) {
    // The mock time is reset only on entering mock mode. On leaving it, a
    // concurrent Now() could see the old mode and return the 0.
    mock_nanos_.store(0, std::memory_order_release);
  } else {
    jump.to = jump.ChangesMode() ? Time::Now() : jump.from;
  }
  mode_.store(new_mode, std::memory_order_release);
  NotifySubscribers(jump, std::move(lock));
  return true;
}

bool SettableClock::SetNow(Time now) {
  std::lock_guard<std::recursive_mutex> change(change_mutex_);
  std::unique_lock<std::mutex> lock(mutex_);
  if (mode() != proto::MODE_MOCK) {
    return false;
  }
  const Time before(
      mock_nanos_.exchange(now.ToNanosecond(), std::memory_order_release));
  NotifySubscribers({before, now, proto::MODE_MOCK, proto::MODE_MOCK},
                    std::move(lock));
  return true;
}

void SettableClock::RecordJump(const ClockJump& jump) {
  if (jump.ChangesMode() || jump.to < jump.from) {
    ++(jump.ChangesMode() ? jumps_.mode_changes : jumps_.rewinds);
    jumps_.last_discontinuity = jump.Size();
    jumps_.resumed_at =
        jump.to_mode == proto::MODE_MOCK ? jump.to : Time::MonoTime();
  } else if (jump.Size() > kForwardJumpThreshold) {
    ++jumps_.forward_jumps;
    jumps_.last_forward_jump = jump.Size();
  }
}

void SettableClock::NotifySubscribers(const ClockJump& jump,
                                      std::unique_lock<std::mutex> lock) {
  if (jump.from == jump.to && !jump.ChangesMode()) {
    return;
  }
  RecordJump(jump);
  pending_notifications_.push_back({jump, subscribers_});
  lock.unlock();
  if (pending_notifications_.size() > 1) {
    // A subscriber made this change. The outer call's loop delivers it.
    return;
  }
  for (; !pending_notifications_.empty(); pending_notifications_.pop_front()) {
    const Notification& notification = pending_notifications_.front();
    for (const auto& subscriber : notification.recipients) {
      subscriber->Notify(notification.jump);
    }
  }
}

ClockSubscription SettableClock::Subscribe(
    std::function<void(const ClockJump&)> callback) {
  const auto subscriber = std::make_shared<Subscriber>();
  subscriber->callback = std::move(callback);
  std::lock_guard<std::mutex> lock(mutex_);
  subscribers_.push_back(subscriber);
  return ClockSubscription([this, subscriber] { Unsubscribe(subscriber); });
}

void SettableClock::Unsubscribe(const std::shared_ptr<Subscriber>& subscriber) {
  std::lock_guard<std::recursive_mutex> call(subscriber->call_mutex);
  subscriber->cancelled = true;
  std::lock_guard<std::mutex> lock(mutex_);
  subscribers_.erase(
      std::find(subscribers_.begin(), subscribers_.end(), subscriber));
}

bool SettableClock::SleepUntil(Time deadline) {
  return Sleeper(this).Until(deadline, Time::Now);
}

bool SettableClock::SleepFor(Duration duration) {
  Sleeper sleeper(this);
  const bool mocked = sleeper.start().mode == proto::MODE_MOCK;
  const Time start = mocked ? sleeper.start().now : Time::MonoTime();
  return sleeper.Until(start + duration, Time::MonoTime);
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
