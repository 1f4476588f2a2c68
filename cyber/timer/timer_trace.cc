#include "cyber/timer/timer_trace.h"

#include <algorithm>

#include "cyber/common/global_data.h"
#include "cyber/event/perf_event_cache.h"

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
  if (plan.trace_id == 0) {
    return "A timer with a period of " + plan.period.ToString();
  }
  std::string name = GlobalData::GetTaskNameById(plan.trace_id);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return c < ' '; }, '?');
  return "Timer \"" + name + '"';
}

int ThisThreadId() {
  return event::ThisThreadProcessor() - event::kFirstThreadProcessor;
}

TracedCall::TracedCall(const TimerTask::Plan& plan, Time due_since) {
  if (plan.trace_id == 0 ||
      !PerfEventCache::Instance()->IsRecording(event::EventType::SCHED_EVENT)) {
    return;
  }
  period_ns_ = plan.oneshot ? 0 : plan.period.ToNanosecond();
  final_state_ = plan.oneshot ? TaskState::FINISHED : TaskState::DATA_WAIT;
  const Time wall_now = Time::Now();
  const Time due = wall_now - (Time::MonoTime() - due_since);
  PerfEventCache::Instance()->AddSchedEventAt(
      SchedPerf::NOTIFY_IN, plan.trace_id, event::ThisThreadProcessor(),
      static_cast<int>(TaskState::NOT_GIVEN), due.ToNanosecond());
  run_.Begin(plan.trace_id, TaskState::READY);
}

TracedCall::~TracedCall() {
  if (run_.has_begun()) {
    run_.End(final_state_, period_ns_);
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
