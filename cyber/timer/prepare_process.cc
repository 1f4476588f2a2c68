#include "cyber/timer/prepare_process.h"

#include "cyber/event/perf_event_cache.h"
#include "cyber/timer/fork_scheduler.h"

namespace apollo {
namespace cyber {

void PrepareProcess() {
  timer_internal::UseSchedulerOfThisThread();
  event::PerfEventCache::Instance();
}

}  // namespace cyber
}  // namespace apollo
