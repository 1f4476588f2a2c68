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

// Coroutine states, as the trace numbers them.
constexpr int kNoState = -1;
constexpr int kReady = 0;
constexpr int kFinished = 1;
constexpr int kDataWait = 4;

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
  final_state_ = plan.oneshot ? kFinished : kDataWait;
  const Time wall_now = Time::Now();
  const Time due = wall_now - (Time::MonoTime() - due_since);
  PerfEventCache* const trace = PerfEventCache::Instance();
  trace->AddSchedEventAt(SchedPerf::NOTIFY_IN, task_id_, processor_, kNoState,
                         due.ToNanosecond());
  trace->AddSchedEvent(SchedPerf::SWAP_IN, task_id_, processor_, kReady);
}

TracedCall::~TracedCall() {
  if (task_id_ != 0) {
    PerfEventCache::Instance()->AddSchedEvent(SchedPerf::SWAP_OUT, task_id_,
                                              processor_, final_state_);
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
