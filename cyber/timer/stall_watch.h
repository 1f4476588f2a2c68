#ifndef CYBER_TIMER_STALL_WATCH_H_
#define CYBER_TIMER_STALL_WATCH_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cyber/time/time.h"
#include "cyber/timer/timer_queue.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Detects a stall: a timer has been ready for half a second, and Async has had
// no thread for it. It counts looks at the queue, not time, so a process that
// was stopped or suspended gives no alarm. Not thread-safe.
class StallWatch {
 public:
  // While any timer is ready, Look() must be called at this monotonic time.
  Time next_look() const { return next_look_; }

  // Returns whether to warn of a stall. After a warning there is no other until
  // a minute has passed without a stall. It may be called at any time.
  bool Look(Time now, const TimerQueue& queue);

 private:
  // The timers that are watched became ready before this place in the order.
  uint64_t watched_end_ = 0;
  int looks_ = 0;
  Time next_look_;
  Time quiet_until_;
};

// Words the warning. `running` is in the order in which the calls began.
std::string DescribeStall(
    Time now, const TimerQueue& queue,
    const std::vector<std::shared_ptr<TimerTask>>& running);

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_STALL_WATCH_H_
