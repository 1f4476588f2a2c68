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

// The dimensions of Cyber RT's wheel, for code that names them. They limit
// nothing here.
constexpr uint64_t WORK_WHEEL_SIZE = 512;
constexpr uint64_t ASSISTANT_WHEEL_SIZE = 64;
constexpr uint64_t TIMER_RESOLUTION_MS = 2;
constexpr uint64_t TIMER_MAX_INTERVAL_MS = 65536;

// The process's timer thread, under the name that forks know. There is no wheel
// behind it, but a heap of deadlines. Thread-safe.
class TimingWheel {
 public:
  // Starts the thread, as any Timer::Start() does.
  void Start();

  // Ends the thread. No callback begins until it is started again; those under
  // way are not waited for.
  void Shutdown();

  // How often the thread has woken. It does not while no timer is due.
  uint64_t TickCount() const;

 private:
  friend class Timer;

  timer_internal::TimerManager* const manager_;

  DECLARE_SINGLETON(TimingWheel)
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMING_WHEEL_H_
