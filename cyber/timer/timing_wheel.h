#ifndef CYBER_TIMER_TIMING_WHEEL_H_
#define CYBER_TIMER_TIMING_WHEEL_H_

#include <cstdint>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "cyber/common/log.h"
#include "cyber/common/macros.h"
#include "cyber/scheduler/scheduler_factory.h"
#include "cyber/time/rate.h"
#include "cyber/timer/timer_bucket.h"

namespace apollo {
namespace cyber {

namespace timer_internal {
class TimerManager;
}  // namespace timer_internal

// These are the dimensions of Cyber RT's timing wheel, kept for code that names
// them. They limit nothing here.
constexpr uint64_t WORK_WHEEL_SIZE = 512;
constexpr uint64_t ASSISTANT_WHEEL_SIZE = 64;
constexpr uint64_t TIMER_RESOLUTION_MS = 2;
constexpr uint64_t TIMER_MAX_INTERVAL_MS = 65536;

// Controls the process's timer thread, under the name that forks use for it.
// The implementation is a heap of deadlines, not a wheel. Thread-safe.
class TimingWheel {
 public:
  // Starts the thread, as any Timer::Start() does.
  void Start();

  // Ends the thread. No callback begins until the thread is started again. Does
  // not wait for callbacks that are running.
  void Shutdown();

  // Returns how often the thread has woken. It sleeps while no timer is due.
  uint64_t TickCount() const;

 private:
  friend class Timer;

  timer_internal::TimerManager* const manager_;

  DECLARE_SINGLETON(TimingWheel)
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMING_WHEEL_H_
