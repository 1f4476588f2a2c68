#ifndef CYBER_EVENT_PROBES_TASKS_H_
#define CYBER_EVENT_PROBES_TASKS_H_

// The probes of a fork's coroutines, and of the jobs and timers that run in
// them. A `Routine` is the fork's CRoutine.

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "cyber/event/perf_event_cache.h"
#include "cyber/event/perf_flow.h"
#include "cyber/event/perf_span.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace event {

enum class TaskKind {
  kOrdinary,
  // A reader with no callback. It only keeps messages for Observe().
  kObserver,
  // It runs the jobs of cyber::Async. Every job wakes all such tasks and most
  // find nothing, so they record only while they have a job.
  kPool,
};

// Gives its kind to the next coroutine that this thread creates in this scope.
class NextTaskScope {
 public:
  explicit NextTaskScope(TaskKind kind);
  ~NextTaskScope();
  NextTaskScope(const NextTaskScope&) = delete;
  NextTaskScope& operator=(const NextTaskScope&) = delete;
};

// Returns the kind of the task of a reader with this callback.
template <typename Callback>
TaskKind KindOfReader(const Callback& callback) {
  return callback == nullptr ? TaskKind::kObserver : TaskKind::kOrdinary;
}

// What the probes know about one coroutine. CRoutine holds it as `perf_trace_`,
// and makes this class a friend. Any thread may ask for the kind; the rest is
// for the thread that runs the coroutine.
class RoutineTrace {
 public:
  RoutineTrace();

  // Returns null if the fork's coroutines have no such member.
  template <typename Routine>
  static auto Of(Routine* routine) {
    return Member(routine, 0);
  }

  TaskKind kind() const { return kind_; }
  CoroutineCauses* causes() { return &causes_; }
  bool is_idle() const { return kind_ == TaskKind::kPool && !has_job_; }
  void set_has_job(bool has_job) { has_job_ = has_job; }

 private:
  template <typename Routine>
  static auto Member(Routine* routine, int) -> decltype(&routine->perf_trace_) {
    return &routine->perf_trace_;
  }
  static RoutineTrace* Member(const void*, ...) { return nullptr; }

  const TaskKind kind_;
  bool has_job_ = false;
  CoroutineCauses causes_;
};

// Records one scheduler event, and measures nothing.
template <typename Routine>
void ProbeRoutine(SchedPerf event, const Routine& routine, int state = -1) {
  PerfEventCache::Instance()->AddSchedEvent(event, routine.id(),
                                            routine.processor_id(), state);
}

namespace probe_internal {

template <typename Routine>
bool IsPoolTask(const Routine& routine) {
  const RoutineTrace* const trace = RoutineTrace::Of(&routine);
  return trace != nullptr && trace->kind() == TaskKind::kPool;
}

template <typename Routine>
bool IsIdle(const Routine& routine) {
  const RoutineTrace* const trace = RoutineTrace::Of(&routine);
  return trace != nullptr && trace->is_idle();
}

// Records the calling pool task as running from the start of a job to its end.
// The coroutine need not switch at either: it may go from job to job.
template <typename Routine>
class JobScope {
 public:
  // `queued_ns` is 0 if unknown.
  explicit JobScope(uint64_t queued_ns)
      : routine_(Routine::GetCurrentRoutine()) {
    if (routine_ == nullptr || !IsPoolTask(*routine_)) {
      routine_ = nullptr;
      return;
    }
    RoutineTrace::Of(routine_)->set_has_job(true);
    if (queued_ns != 0) {
      PerfEventCache::Instance()->AddSchedEventAt(
          SchedPerf::NOTIFY_IN, routine_->id(), routine_->processor_id(),
          static_cast<int>(TaskState::JOB_QUEUED), queued_ns);
    }
    TraceSwapIn(routine_->id(), routine_->processor_id());
  }

  ~JobScope() {
    if (routine_ != nullptr) {
      TraceSwapOut(routine_->id(), routine_->processor_id(),
                   TaskState::DATA_WAIT);
      RoutineTrace::Of(routine_)->set_has_job(false);
    }
  }

  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;

 private:
  Routine* routine_;  // It is null outside a pool task.
};

}  // namespace probe_internal

template <typename Routine>
void ProbeCreate(const Routine& routine) {
  ProbeRoutine(SchedPerf::RT_CREATE, routine);
}

template <typename Routine>
void ProbeNotify(const Routine& routine) {
  if (!probe_internal::IsPoolTask(routine)) {
    ProbeRoutine(SchedPerf::NOTIFY_IN, routine);
  }
}

template <typename Routine>
void ProbeNextRoutine(const Routine& routine) {
  if (!probe_internal::IsPoolTask(routine)) {
    ProbeRoutine(SchedPerf::NEXT_RT, routine);
  }
}

template <typename Routine>
void ProbeSwapIn(const Routine& routine) {
  if (!probe_internal::IsIdle(routine)) {
    TraceSwapIn(routine.id(), routine.processor_id(),
                static_cast<TaskState>(routine.state()));
  }
}

template <typename Routine>
void ProbeSwapOut(const Routine& routine) {
  if (!probe_internal::IsIdle(routine)) {
    TraceSwapOut(routine.id(), routine.processor_id(),
                 static_cast<TaskState>(routine.state()));
  }
}

// Returns what to queue in place of a job of cyber::Async. It runs `job` with
// the causes that are current now, and records the run of its pool task.
template <typename Routine, typename Job>
std::function<void()> ProbeJob(Job job) {
  const bool records_tasks =
      PerfEventCache::Instance()->IsRecording(EventType::SCHED_EVENT);
  if (!records_tasks && !IsTracingFlow()) {
    // Tracing may be on by the time it runs. This closure is no larger than the
    // job, so it costs no further allocation.
    return [job = std::move(job)]() mutable {
      const probe_internal::JobScope<Routine> run(0);
      const CauseScope no_causes{Causes()};
      job();
    };
  }
  const uint64_t queued_ns = records_tasks ? Time::Now().ToNanosecond() : 0;
  return [job = WithCauses(std::move(job)), queued_ns] {
    const probe_internal::JobScope<Routine> run(queued_ns);
    job();
  };
}

// Returns a TimerOption with this name, which makes its timer a task.
template <typename Option>
Option ProbeTimer(Option option, const std::string& name) {
  option.name = name;
  return option;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_PROBES_TASKS_H_
