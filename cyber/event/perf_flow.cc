#include "cyber/event/perf_flow.h"

#include <algorithm>
#include <utility>

#include "cyber/event/runtime/this_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace flow_internal {

// A scope saves the thread's work and restores it by value. The thread never
// points into a scope, so nothing dangles if a coroutine is abandoned.

namespace {

using recorder_internal::CanMeasure;
using recorder_internal::CanWrite;
using recorder_internal::Pauses;
using recorder_internal::ThisThread;
using recorder_internal::ThreadState;
using recorder_internal::Ticks;
using Measuring = Work::Measuring;

bool IsStale(const Work& work) { return work.summary.pauses != Pauses(); }

void ForgetIfStale(Work* work) {
  if (cyber_unlikely(IsStale(*work))) {
    work->Clear();
    work->summary.pauses = Pauses();
  }
}

// Returns the ticks at which the call begins.
__attribute__((always_inline)) inline uint64_t BeginCall(uint64_t task_id,
                                                         ThreadState* thread,
                                                         ScopeState* scope) {
  const bool can_measure = CanMeasure(thread);
  uint64_t ticks = Ticks();
  Work* const work = &thread->work;
  scope->outer.CopyFrom(*work);
  scope->account = 0;
  work->Clear();
  if (can_measure) {
    ticks = thread->meter.Begin(task_id, ticks, &work->start);
    scope->began_ticks = ticks;
    scope->account = work->start.account;
    work->summary.measuring = Measuring::kFirstStretch;
  }
  work->summary.task_id = task_id;
  work->summary.began_ticks = ticks;
  work->summary.pauses = Pauses();
  work->summary.is_call = true;
  return ticks;
}

bool IsBeingMeasured(const ThreadState& thread) {
  return thread.work.summary.measuring != Measuring::kNone &&
         thread.meter.is_running();
}

// After a pause, or a suspension that no ResumeScope saw, the work at hand may
// not be the call that a measured scope began.
bool IsWorkOf(const ScopeState& scope, const Work& work) {
  return work.summary.began_ticks == scope.began_ticks && !IsStale(work);
}

__attribute__((noinline)) void SendSlowly(const MessageId& message,
                                          uint64_t ticks, ThreadState* thread) {
  StretchUsage usage;
  if (!thread->meter.Peek(thread->work.start, &ticks, &usage)) {
    thread->writer.AppendSend(message, thread->work, ticks);
    return;
  }
  // The wait before other work is recorded with its callback or its run.
  if (thread->work.summary.measuring != Measuring::kTakenUp) {
    usage.ready_ns = 0;
  }
  thread->writer.AppendSend(message, thread->work, ticks, usage);
}

__attribute__((noinline)) void EndCallbackSlowly(uint64_t reader_id,
                                                 const MessageId& trigger,
                                                 const ScopeState& scope,
                                                 uint64_t ticks,
                                                 ThreadState* thread) {
  StretchUsage usage;
  if (!IsWorkOf(scope, thread->work)) {
    thread->meter.Drop(ticks, scope.account);
  } else if (thread->meter.End(thread->work.start, &ticks, &usage)) {
    thread->writer.AppendCallbackEnd(reader_id, trigger, ticks, usage);
    return;
  }
  thread->writer.AppendCallback(RecordKind::kCallbackEnd, reader_id, trigger,
                                ticks);
}

bool HasStretch(const UsageAccount& account, const Work& work) {
  return account.open_stretches != 0 ||
         work.summary.measuring != Measuring::kNone;
}

// Whatever gives work a cause or a task also gives it a beginning.
bool IsEmpty(const Work& work) { return work.summary.began_ticks == 0; }

__attribute__((always_inline)) inline void SwapWork(Work* a, Work* b) {
  // A coroutine is mostly suspended between two callbacks.
  if (IsEmpty(*a) && IsEmpty(*b)) {
    return;
  }
  Work kept;
  kept.CopyFrom(*a);
  a->CopyFrom(*b);
  b->CopyFrom(kept);
}

}  // namespace

void RecordSend(const MessageId& message) {
  ThreadState* const thread = ThisThread();
  if (!CanWrite(thread)) {
    return;
  }
  ForgetIfStale(&thread->work);
  const uint64_t ticks = Ticks();
  BriefUsage usage;
  if (!IsBeingMeasured(*thread)) {
    thread->writer.AppendSend(message, thread->work, ticks);
  } else if (thread->work.summary.measuring == Measuring::kFirstStretch &&
             thread->meter.TryPeek(thread->work.start, ticks, &usage)) {
    thread->writer.AppendSend(message, thread->work, ticks, usage);
  } else {
    SendSlowly(message, ticks, thread);
  }
}

void RecordDispatch(const MessageId& message) {
  ThreadState* const thread = ThisThread();
  if (CanWrite(thread)) {
    thread->writer.AppendStage(TransPerf::DISPATCH, message, Ticks());
  }
}

void Use(const MessageId& message) {
  ThreadState* const thread = ThisThread();
  Work* const work = &thread->work;
  ForgetIfStale(work);
  work->Use(message);
  if (work->summary.is_call) {
    return;
  }
  if (CanMeasure(thread)) {
    thread->meter.Mark(Ticks(), &work->start);
    work->summary.began_ticks = work->start.ticks;
    work->summary.measuring = Measuring::kFirstStretch;
  } else {
    work->summary.began_ticks = Ticks();
    work->summary.measuring = Measuring::kNone;
  }
}

void BeginCallback(uint64_t reader_id, const MessageId& trigger,
                   ScopeState* scope) {
  ThreadState* const thread = ThisThread();
  const bool can_write = CanWrite(thread);
  const uint64_t ticks = BeginCall(reader_id, thread, scope);
  thread->work.Use(trigger);
  if (can_write) {
    thread->writer.AppendCallback(RecordKind::kCallbackBegin, reader_id,
                                  trigger, ticks);
  }
}

void EndCallback(uint64_t reader_id, const MessageId& trigger,
                 const ScopeState& scope) {
  ThreadState* const thread = ThisThread();
  if (!MayHaveCauses() || !CanWrite(thread)) {
    EndWork(scope);
    return;
  }
  const uint64_t ticks = Ticks();
  BriefUsage usage;
  if (scope.account == 0 || !thread->meter.is_running()) {
    thread->writer.AppendCallback(RecordKind::kCallbackEnd, reader_id, trigger,
                                  ticks);
  } else if (IsWorkOf(scope, thread->work) &&
             thread->meter.TryEnd(thread->work.start, ticks, &usage)) {
    thread->writer.AppendCallbackEnd(reader_id, trigger, ticks, usage);
  } else {
    EndCallbackSlowly(reader_id, trigger, scope, ticks, thread);
  }
  thread->work.CopyFrom(scope.outer);
}

void BeginFreshWork(uint64_t task_id, ScopeState* scope) {
  BeginCall(task_id, ThisThread(), scope);
}

void BeginInheritedWork(const Work& inherited, ScopeState* scope) {
  ThreadState* const thread = ThisThread();
  Work* const work = &thread->work;
  scope->outer.CopyFrom(*work);
  scope->account = 0;
  work->CopyFrom(inherited);
  if (std::exchange(work->summary.measuring, Measuring::kNone) !=
          Measuring::kNone &&
      CanMeasure(thread)) {
    thread->meter.Begin(work->summary.task_id, Ticks(), &work->start);
    scope->account = work->start.account;
    work->past.waited_ticks +=
        work->start.ticks -
        std::min(work->past.handed_ticks, work->start.ticks);
    work->summary.measuring = Measuring::kTakenUp;
  }
}

void EndWork(const ScopeState& scope) {
  ThreadState* const thread = ThisThread();
  if (scope.account != 0 && thread->meter.is_running()) {
    thread->meter.Drop(Ticks(), scope.account);
  }
  thread->work.CopyFrom(scope.outer);
}

void HandOver(Work* work) {
  ThreadState* const thread = ThisThread();
  work->CopyFrom(thread->work);
  const Measuring measuring =
      std::exchange(work->summary.measuring, Measuring::kNone);
  if (!IsBeingMeasured(*thread)) {
    return;
  }
  uint64_t ticks = Ticks();
  StretchUsage usage;
  if (!thread->meter.Peek(work->start, &ticks, &usage)) {
    return;
  }
  if (measuring == Measuring::kTakenUp) {
    work->past.handed_ticks = ticks;
    work->past.usage.Extend(usage);
  } else {
    work->past = {ticks, 0, usage};
  }
  work->summary.measuring = Measuring::kHandedOver;
}

bool IsWithinCall() { return ThisThread()->work.summary.is_call; }

void ClearWork() { ThisThread()->work.Clear(); }

UsageAccount* Resume(Work* work, UsageAccount* account) {
  ThreadState* const thread = ThisThread();
  SwapWork(&thread->work, work);
  if (!CanMeasure(thread)) {
    // The account would miss this resumption, so its stretches must not end.
    account->id = 0;
    return nullptr;
  }
  if (HasStretch(*account, thread->work)) {
    thread->meter.CrossToResume(Ticks());
  }
  return thread->meter.Resume(account);
}

void Suspend(Work* work, const UsageAccount& account, UsageAccount* outer) {
  ThreadState* const thread = ThisThread();
  // A fork() in the coroutine has reset the meter.
  if (outer != nullptr && thread->meter.is_running() &&
      thread->meter.is_current(&account)) {
    if (HasStretch(account, thread->work)) {
      thread->meter.CrossToSuspend(Ticks());
    }
    thread->meter.Suspend(outer);
  }
  SwapWork(&thread->work, work);
}

}  // namespace flow_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
