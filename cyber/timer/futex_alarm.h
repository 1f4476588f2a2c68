#ifndef CYBER_TIMER_FUTEX_ALARM_H_
#define CYBER_TIMER_FUTEX_ALARM_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

#include "cyber/event/os/daemon_mark.h"
#include "cyber/time/wakeup.h"
#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Implements Alarm with a thread named `timer` that sleeps on a futex. A
// timerfd would be as exact, but a program may close any descriptor and reuse
// its number, and nothing tells its timerfd from ours.
class FutexAlarm final : public Alarm {
 public:
  // Throws std::system_error if the process is out of threads.
  explicit FutexAlarm(std::function<void()> on_expiry);
  ~FutexAlarm() override;

  void Set(Time when) override;
  void KeepProcessAlive(bool keep) override { mark_.Set(!keep); }

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  void Run(const std::function<void()>& on_expiry);

  std::atomic<uint64_t> deadline_ns_{kNever};
  std::atomic<bool> closing_{false};
  time_internal::Wakeup changed_;
  event::DaemonMark mark_;
  std::thread thread_;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_FUTEX_ALARM_H_
