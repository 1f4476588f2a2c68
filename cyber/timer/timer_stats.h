#ifndef CYBER_TIMER_TIMER_STATS_H_
#define CYBER_TIMER_TIMER_STATS_H_

#include <cstdint>

#include "cyber/time/schedule.h"

namespace apollo {
namespace cyber {

// Over a Timer's whole life. A cycle is a call of the callback.
struct TimerStats : TickStats {
  // Calls that threw.
  uint64_t exceptions = 0;
  // Times that Async dropped the work while this timer was due. The call is not
  // lost: it is offered again.
  uint64_t dropped_dispatches = 0;
};

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_STATS_H_
