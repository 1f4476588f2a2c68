#include "cyber/timer/timer_trace.h"

#include "cyber/common/global_data.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/perf_span.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

using common::GlobalData;
using event::PerfEventCache;
using event::SchedPerf;
using event::TaskState;

}  // namespace

uint64_t TraceIdOf(const std::string& name) {
  if (name.empty()) {
    return 0;
  }
  PerfEventCache::Instance();
  return event::TaskIdOf(name);
}

std::string Describe(const TimerTask::Plan& plan) {
  return plan.trace_id != 0
             ? "Timer \"" + GlobalData::GetTaskNameById(plan.trace_id) + '"'
             : "A timer with a period of " + plan.period.ToString();
}

TracedCall::TracedCall(const TimerTask::Plan& plan, Time due_since) {
  if (plan.trace_id == 0 ||
      !PerfEventCache::Instance()->IsRecording(event::EventType::SCHED_EVENT)) {
    return;
  }
  task_id_ = plan.trace_id;
  processor_ = event::ThisThreadProcessor();
  final_state_ = plan.oneshot ? TaskState::FINISHED : TaskState::DATA_WAIT;
  const Time wall_now = Time::Now();
  const Time due = wall_now - (Time::MonoTime() - due_since);
  PerfEventCache* const trace = PerfEventCache::Instance();
  trace->AddSchedEventAt(SchedPerf::NOTIFY_IN, task_id_, processor_,
                         static_cast<int>(TaskState::NOT_GIVEN),
                         due.ToNanosecond());
  trace->AddSchedEvent(SchedPerf::SWAP_IN, task_id_, processor_,
                       static_cast<int>(TaskState::READY));
}

TracedCall::~TracedCall() {
  if (task_id_ != 0) {
    PerfEventCache::Instance()->AddSchedEvent(SchedPerf::SWAP_OUT, task_id_,
                                              processor_,
                                              static_cast<int>(final_state_));
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
