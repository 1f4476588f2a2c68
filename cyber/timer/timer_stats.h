#ifndef CYBER_TIMER_TIMER_STATS_H_
#define CYBER_TIMER_TIMER_STATS_H_

#include <cstdint>

#include "cyber/time/schedule.h"

namespace apollo {
namespace cyber {

// These figures cover a Timer's whole life. A cycle is one call of the
// callback.
struct TimerStats : TickStats {
  // Counts the calls that threw.
  uint64_t exceptions = 0;
  // Counts how often Async dropped a job while this timer was due. The call is
  // not lost, because the job is posted again.
  uint64_t dropped_dispatches = 0;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_STATS_H_
