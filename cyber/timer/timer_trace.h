#ifndef CYBER_TIMER_TIMER_TRACE_H_
#define CYBER_TIMER_TIMER_TRACE_H_

// A named timer's calls, as scheduler events in the trace.

#include <cstdint>
#include <string>

#include "cyber/time/time.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// The task id for a timer called `name`, or 0 if that is empty. Opens the trace
// if the config asks for one, so that the first call is not delayed by it.
uint64_t TraceIdOf(const std::string& name);

// For messages: `Timer "name"`, or `A timer with a period of 10ms`.
std::string Describe(const TimerTask::Plan& plan);

// Records one call, from construction to destruction.
class TracedCall {
 public:
  // `due_since` is a monotonic time.
  TracedCall(const TimerTask::Plan& plan, Time due_since);
  ~TracedCall();
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;

 private:
  uint64_t task_id_ = 0;  // 0 if nothing is recorded.
  // Of the thread that the call began on, so that its two ends pair up even if
  // it resumes on another.
  int processor_ = 0;
  int final_state_ = 0;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_TRACE_H_
