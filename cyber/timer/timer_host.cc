#include "cyber/timer/timer_host.h"

#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "cyber/common/global_data.h"
#include "cyber/task/task.h"
#include "cyber/time/clock.h"
#include "cyber/time/clock_source.h"
#include "cyber/timer/fork_scheduler.h"
#include "cyber/timer/futex_alarm.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

class CyberHost final : public TimerHost {
 public:
  Time Now() override { return Time::MonoTime(); }

  std::unique_ptr<time_internal::TimeSource> FollowClock(
      std::function<void()> on_change) override {
    return std::make_unique<time_internal::ClockSource>(
        time_internal::ProcessClock(), std::move(on_change));
  }

  std::unique_ptr<Alarm> MakeAlarm(std::function<void()> on_expiry) override {
    UseScheduler();
    return std::make_unique<FutexAlarm>(std::move(on_expiry));
  }

  void Post(std::function<void()> job) override {
    try {
      if (common::GlobalData::Instance()->IsRealityMode()) {
        Async(std::move(job));
      } else {
        // In simulation mode Async also starts a thread, but the destructor of
        // its future would wait for the job.
        std::thread(std::move(job)).detach();
      }
    } catch (const std::exception&) {
      // The process is out of threads or memory. The job has been destroyed
      // without running, which the caller sees as a dropped job.
    }
  }

  const void* CurrentCoroutine() override {
    return croutine::CRoutine::GetCurrentRoutine();
  }

  // A fork's scheduler always picks the first coroutine that is ready, so a
  // coroutine that only yields can starve the one it waits for. But an idle
  // scheduler can take a second to wake a sleeping coroutine. A wait therefore
  // yields at first, and sleeps only once it has become long.
  void YieldCoroutine(Duration waited) override {
    if (waited < Duration::FromMilliseconds(10)) {
      Yield();
    } else {
      SleepFor(std::chrono::microseconds(20));
    }
  }
};

}  // namespace

TimerHost* ProcessHost() {
  static auto* const host = new CyberHost();
  return host;
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
