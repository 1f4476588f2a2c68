#include "cyber/event/perf_span.h"

#include <pthread.h>

#include "cyber/event/runtime/this_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

std::mutex registering;

// fork() waits for a registration, or the child would inherit the lock held.
__attribute__((constructor)) void PrepareForForks() {
  const auto unlock = [] { registering.unlock(); };
  pthread_atfork([] { registering.lock(); }, unlock, unlock);
}

}  // namespace

uint64_t TaskIdOf(const std::string& name) {
  const std::lock_guard<std::mutex> lock(registering);
  const uint64_t usual_id = common::Hash(name);
  return common::GlobalData::GetTaskNameById(usual_id) == name
             ? usual_id
             : common::GlobalData::RegisterTaskName(name);
}

namespace span_internal {

namespace {

using recorder_internal::CanMeasure;
using recorder_internal::CanWrite;
using recorder_internal::OpenRun;
using recorder_internal::Pauses;
using recorder_internal::ThisThread;
using recorder_internal::ThreadState;
using recorder_internal::Ticks;

uint64_t PayloadOf(int processor, TaskState state) {
  return Record::SchedPayload(processor, static_cast<int>(state));
}

__attribute__((always_inline)) inline void AppendSwap(ThreadWriter* writer,
                                                      SchedPerf swap,
                                                      uint64_t task_id,
                                                      uint64_t payload,
                                                      uint64_t ticks) {
  const int event = static_cast<int>(swap);
  if (cyber_unlikely(!writer->TryAppend(
          {RecordKind::kSched, event, task_id, payload, 0}, ticks))) {
    writer->Append({RecordKind::kSched, event, task_id, payload, 0}, ticks,
                   nullptr);
  }
}

__attribute__((noinline)) void EndRunSlowly(ThreadState* thread,
                                            uint64_t payload, uint64_t ticks) {
  const OpenRun& run = thread->run;
  StretchUsage usage;
  // After a pause, this may be the end of a later run of the same task.
  if (thread->meter.EndRun(run.start, &ticks, &usage) &&
      run.pauses == Pauses()) {
    thread->writer.AppendRunEnd(run.task_id, payload, ticks, usage, 0);
  } else {
    AppendSwap(&thread->writer, SchedPerf::SWAP_OUT, run.task_id, payload,
               ticks);
  }
}

}  // namespace

uint64_t CachedTaskId::LookUp(const char* name) {
  const uint64_t id = TaskIdOf(name);
  id_.store(id, std::memory_order_release);  // It pairs with Get().
  return id;
}

void RecordSwapIn(uint64_t task_id, int processor, TaskState state) {
  ThreadState* const thread = ThisThread();
  if (!CanWrite(thread)) {
    return;
  }
  const bool can_measure = CanMeasure(thread);
  uint64_t ticks = Ticks();
  if (can_measure) {
    OpenRun& run = thread->run;
    if (cyber_unlikely(run.is_open)) {
      thread->meter.DropRun(run.start.account);
    }
    ticks = thread->meter.BeginRun(task_id, ticks, &run.start);
    run.task_id = task_id;
    run.pauses = Pauses();
    run.is_open = true;
  }
  AppendSwap(&thread->writer, SchedPerf::SWAP_IN, task_id,
             PayloadOf(processor, state), ticks);
}

void RecordSwapOut(uint64_t task_id, int processor, TaskState state) {
  ThreadState* const thread = ThisThread();
  if (!CanWrite(thread)) {
    return;
  }
  const uint64_t payload = PayloadOf(processor, state);
  const uint64_t ticks = Ticks();
  OpenRun& run = thread->run;
  if (!run.is_open || run.task_id != task_id || !thread->meter.is_running()) {
    AppendSwap(&thread->writer, SchedPerf::SWAP_OUT, task_id, payload, ticks);
    return;
  }
  run.is_open = false;
  BriefUsage usage;
  if (run.pauses == Pauses() &&
      thread->meter.TryEndRun(run.start, ticks, &usage)) {
    thread->writer.AppendRunEnd(task_id, payload, ticks, usage, 0);
  } else {
    EndRunSlowly(thread, payload, ticks);
  }
}

void NestedRun::Begin(uint64_t task_id, TaskState state) {
  ThreadState* const thread = ThisThread();
  if (!CanWrite(thread)) {
    return;
  }
  task_id_ = task_id;
  processor_ =
      thread->processor != 0 ? thread->processor : ThisThreadProcessor();
  is_measured_ = CanMeasure(thread);
  uint64_t ticks = Ticks();
  if (is_measured_) {
    ticks = thread->meter.Begin(task_id, ticks, &start_);
  }
  AppendSwap(&thread->writer, SchedPerf::SWAP_IN, task_id,
             PayloadOf(processor_, state), ticks);
}

void NestedRun::End(TaskState state, uint64_t period_ns) const {
  ThreadState* const thread = ThisThread();
  const bool is_recorded =
      PerfEventCache::Instance()->IsRecording(EventType::SCHED_EVENT) &&
      CanWrite(thread);
  const bool is_measured = is_measured_ && thread->meter.is_running();
  if (!is_recorded) {
    if (is_measured) {
      thread->meter.Drop(Ticks(), start_.account);
    }
    return;
  }
  const uint64_t payload = PayloadOf(processor_, state);
  const uint64_t ticks = Ticks();
  BriefUsage usage;
  if (!is_measured) {
    AppendSwap(&thread->writer, SchedPerf::SWAP_OUT, task_id_, payload, ticks);
  } else if (thread->meter.TryEnd(start_, ticks, &usage)) {
    thread->writer.AppendRunEnd(task_id_, payload, ticks, usage, period_ns);
  } else {
    EndSlowly(payload, ticks, period_ns);
  }
}

__attribute__((noinline)) void NestedRun::EndSlowly(uint64_t payload,
                                                    uint64_t ticks,
                                                    uint64_t period_ns) const {
  ThreadState* const thread = ThisThread();
  StretchUsage usage;
  if (thread->meter.End(start_, &ticks, &usage)) {
    thread->writer.AppendRunEnd(task_id_, payload, ticks, usage, period_ns);
  } else {
    AppendSwap(&thread->writer, SchedPerf::SWAP_OUT, task_id_, payload, ticks);
  }
}

}  // namespace span_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
