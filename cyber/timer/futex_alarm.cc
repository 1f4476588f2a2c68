#include "cyber/timer/futex_alarm.h"

#include <sys/prctl.h>

#include <utility>

#include "cyber/event/os/own_thread.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

FutexAlarm::FutexAlarm(std::function<void()> on_expiry)
    : thread_(event::StartOwnThread(
          "timer", event::ThreadKind::kForeground,
          [this, call = std::move(on_expiry)] { Run(call); })) {}

FutexAlarm::~FutexAlarm() {
  mark_.Set(false);
  closing_ = true;
  changed_.NotifyAll();
  thread_.join();
}

void FutexAlarm::Set(Time when) {
  // The thread finds a later deadline when it wakes for the earlier one.
  if (when.ToNanosecond() < deadline_ns_.exchange(when.ToNanosecond())) {
    changed_.NotifyAll();
  }
}

void FutexAlarm::Run(const std::function<void()>& on_expiry) {
  // The default slack lets the kernel end each sleep 50 us late.
  prctl(PR_SET_TIMERSLACK, 1UL);
  for (;;) {
    const uint32_t seen = changed_.notifications();
    if (closing_) {
      return;
    }
    uint64_t deadline_ns = deadline_ns_;
    if (Time::MonoTime() < Time(deadline_ns)) {
      changed_.SleepUntil(seen, Time(deadline_ns).ToTimespec());
    } else if (deadline_ns_.compare_exchange_strong(deadline_ns, kNever)) {
      on_expiry();
    }
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
