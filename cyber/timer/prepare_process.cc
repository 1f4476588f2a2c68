#include "cyber/timer/prepare_process.h"

#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {

void PrepareProcess() { event::PerfEventCache::Instance(); }

}  // namespace cyber
}  // namespace apollo
