#ifndef CYBER_TIMER_TIMER_TRACE_H_
#define CYBER_TIMER_TIMER_TRACE_H_

// Records the calls of a named timer as scheduler events in the trace.

#include <cstdint>
#include <string>

#include "cyber/event/format/event.h"
#include "cyber/event/perf_span.h"
#include "cyber/time/time.h"
#include "cyber/timer/timer_task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Returns the task id for a timer called `name`, or 0 if the name is empty.
// Also opens the trace if the config asks for one, so that opening it does not
// delay the timer's first call.
uint64_t TraceIdOf(const std::string& name);

// Names a timer for a log message: `Timer "name"`, or `A timer with a period of
// 10ms`. Control characters become question marks.
std::string Describe(const TimerTask::Plan& plan);

// Returns the kernel's id of the calling thread, without a system call after
// the first time.
int ThisThreadId();

// Records one call, from construction to destruction.
class TracedCall {
 public:
  // `due_since` is a monotonic time.
  TracedCall(const TimerTask::Plan& plan, Time due_since);
  ~TracedCall();
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;

 private:
  event::span_internal::NestedRun run_;
  uint64_t period_ns_ = 0;
  event::TaskState final_state_ = event::TaskState::NOT_GIVEN;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TIMER_TRACE_H_
