#ifndef CYBER_TIME_CLOCK_JUMP_H_
#define CYBER_TIME_CLOCK_JUMP_H_

#include <functional>
#include <utility>

#include "cyber/proto/run_mode_conf.pb.h"

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {

// Describes a step of the mock clock or a change of mode. `from` and `to` are
// the values of Clock::Now() before and after it.
struct ClockJump {
  // The size is negative for a jump back.
  Duration Size() const { return to - from; }
  bool ChangesMode() const { return from_mode != to_mode; }

  Time from;
  Time to;
  proto::ClockMode from_mode = proto::MODE_MOCK;
  proto::ClockMode to_mode = proto::MODE_MOCK;
};

// Keeps a callback subscribed to a clock, until it is cancelled or destroyed.
class ClockSubscription {
 public:
  ClockSubscription() = default;
  explicit ClockSubscription(std::function<void()> cancel)
      : cancel_(std::move(cancel)) {}
  ClockSubscription(ClockSubscription&& other) noexcept {
    cancel_.swap(other.cancel_);
  }
  ClockSubscription& operator=(ClockSubscription other) noexcept {
    cancel_.swap(other.cancel_);
    return *this;
  }
  ~ClockSubscription() { Cancel(); }

  // Afterwards the callback does not start again. Waits for it if it is running
  // on another thread.
  void Cancel() {
    if (const auto cancel = std::exchange(cancel_, nullptr)) {
      cancel();
    }
  }

 private:
  std::function<void()> cancel_;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_CLOCK_JUMP_H_
