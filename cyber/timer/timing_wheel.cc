#include "cyber/timer/timing_wheel.h"

#include <pthread.h>

#include "cyber/timer/timer_host.h"
#include "cyber/timer/timer_manager.h"

namespace apollo {
namespace cyber {

TimingWheel::TimingWheel()
    : manager_(
          new timer_internal::TimerManager(timer_internal::ProcessHost())) {
  static timer_internal::TimerManager* const manager = manager_;
  pthread_atfork([] { manager->BeforeFork(); },
                 [] { manager->AfterForkInParent(); },
                 [] { manager->AfterForkInChild(); });
}

void TimingWheel::Start() { manager_->Open(); }

void TimingWheel::Shutdown() { manager_->Shutdown(); }

uint64_t TimingWheel::TickCount() const { return manager_->alarm_count(); }

}  // namespace cyber
}  // namespace apollo
