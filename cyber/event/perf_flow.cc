#include "cyber/event/perf_flow.h"

#include "cyber/event/runtime/this_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace flow_internal {

// A scope saves the thread's work and restores it by value. The thread never
// points into a scope, so nothing dangles if a coroutine is abandoned.

namespace {

using recorder_internal::ThisThread;
using recorder_internal::ThreadState;
using recorder_internal::Ticks;

// The count orders nothing, and changes long before recording is on again.
uint32_t Pauses() {
  return recorder_internal::process.pauses.load(std::memory_order_relaxed);
}

void ForgetIfStale(Work* work) {
  const uint32_t pauses = Pauses();
  if (cyber_unlikely(work->summary.pauses != pauses)) {
    work->Clear();
    work->summary.pauses = pauses;
  }
}

void BeginCall(uint64_t task_id, uint64_t ticks, Work* work) {
  work->Clear();
  work->summary.task_id = task_id;
  work->summary.began_ticks = ticks;
  work->summary.pauses = Pauses();
  work->summary.is_call = true;
}

bool CanWrite(ThreadState* thread) {
  return cyber_likely(thread->writer.attached()) ||
         recorder_internal::AttachedWriter() != nullptr;
}

}  // namespace

void RecordSend(const MessageId& message) {
  ThreadState* const thread = ThisThread();
  if (CanWrite(thread)) {
    ForgetIfStale(&thread->work);
    thread->writer.AppendSend(message, thread->work, Ticks());
  }
}

void RecordDispatch(const MessageId& message) {
  ThreadState* const thread = ThisThread();
  if (CanWrite(thread)) {
    thread->writer.AppendStage(TransPerf::DISPATCH, message, Ticks());
  }
}

void Use(const MessageId& message) {
  Work* const work = &ThisThread()->work;
  ForgetIfStale(work);
  work->Use(message);
  if (!work->summary.is_call) {
    work->summary.began_ticks = Ticks();
  }
}

void BeginCallback(uint64_t reader_id, const MessageId& trigger, Work* outer) {
  ThreadState* const thread = ThisThread();
  const bool can_write = CanWrite(thread);
  const uint64_t ticks = Ticks();
  outer->CopyFrom(thread->work);
  BeginCall(reader_id, ticks, &thread->work);
  thread->work.Use(trigger);
  if (can_write) {
    thread->writer.AppendCallback(RecordKind::kCallbackBegin, reader_id,
                                  trigger, ticks);
  }
}

void EndCallback(uint64_t reader_id, const MessageId& trigger,
                 const Work& outer) {
  ThreadState* const thread = ThisThread();
  if (MayHaveCauses() && CanWrite(thread)) {
    thread->writer.AppendCallback(RecordKind::kCallbackEnd, reader_id, trigger,
                                  Ticks());
  }
  thread->work.CopyFrom(outer);
}

void BeginFreshWork(uint64_t task_id, Work* outer) {
  Work* const work = &ThisThread()->work;
  outer->CopyFrom(*work);
  BeginCall(task_id, Ticks(), work);
}

void BeginInheritedWork(const Work& inherited, Work* outer) {
  Work* const work = &ThisThread()->work;
  outer->CopyFrom(*work);
  work->CopyFrom(inherited);
}

void GetWork(Work* work) { work->CopyFrom(ThisThread()->work); }

void SetWork(const Work& work) { ThisThread()->work.CopyFrom(work); }

void SwapWork(Work* work) {
  Work outer;
  BeginInheritedWork(*work, &outer);
  work->CopyFrom(outer);
}

void ClearWork() { ThisThread()->work.Clear(); }

}  // namespace flow_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
