#ifndef CYBER_EVENT_RUNTIME_THIS_THREAD_H_
#define CYBER_EVENT_RUNTIME_THIS_THREAD_H_

// The state behind the recording calls of the public headers.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/buffer/work.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/os/thread_pointer.h"
#include "cyber/event/runtime/inline_call.h"
#include "cyber/event/runtime/process_recorder.h"
#include "cyber/event/runtime/recording_switch.h"
#include "cyber/event/usage/thread_meter.h"
#include "cyber/event/usage/thread_table.h"

namespace apollo {
namespace cyber {
namespace event {

namespace recorder_internal {

struct ProcessState {
  // These four are set once, before the PerfEventCache is published.
  ProcessRecorder* recorder = nullptr;
  RecordingSwitch* recording_switch = nullptr;
  ThreadTable* measured_threads =
      nullptr;  // It is null if nothing is measured.
  bool counts_cycles = false;
  // Locates each thread's state for ThreadLocalAt(), or is 0. It orders
  // nothing.
  std::atomic<ptrdiff_t> thread_offset{0};
  // Counts the times that recording was switched off.
  std::atomic<uint32_t> pauses{0};
  // This guards the creation of the PerfEventCache.
  std::mutex creation_mutex;
  bool has_fork_handlers = false;
};

// The run that TraceSwapIn() has begun on a thread.
struct OpenRun {
  uint64_t task_id;
  uint32_t pauses;
  bool is_open;
  StretchStart start;
};

struct ThreadState {
  ThreadWriter writer;
  int processor = 0;
  OpenRun run = {};
  ThreadMeter meter;
  // It is set from the first attempt to start the meter.
  ThreadTable::Entry* table_entry = nullptr;
  flow_internal::Work work = {};
};

extern ProcessState process;
// Unlike an extern thread_local, this is not checked for an initialiser at each
// use.
extern __thread ThreadState this_thread;

// A coroutine must not keep the result across a call that may suspend it.
__attribute__((always_inline)) inline ThreadState* ThisThread() {
  const ptrdiff_t offset =
      process.thread_offset.load(std::memory_order_relaxed);
  return __builtin_expect(offset != 0, 1) ? ThreadLocalAt<ThreadState>(offset)
                                          : &this_thread;
}

// Lets later calls find their thread's state more cheaply, where that is
// possible. Call it on any thread but the main one.
void LocateThreadStates();

inline uint64_t Ticks() {
  return __builtin_expect(process.counts_cycles, 1) ? ReadCycleCounter()
                                                    : MonotonicNs();
}

// Returns the calling thread's writer, or null if there is no recorder.
ThreadWriter* AttachedWriter();

inline bool CanWrite(ThreadState* thread) {
  return __builtin_expect(thread->writer.attached(), 1) ||
         AttachedWriter() != nullptr;
}

// The count orders nothing, and changes long before recording is on again.
inline uint32_t Pauses() {
  return process.pauses.load(std::memory_order_relaxed);
}

// Starts the calling thread's meter, unless that has been tried. Returns
// whether it runs.
bool StartMeter();

// Returns whether the meter of `thread`, which is the calling one, may be used.
inline bool CanMeasure(ThreadState* thread) {
  return thread->meter.is_running() ||
         (process.measured_threads != nullptr && StartMeter());
}

// Makes the only thread of a forked child forget its parent's.
// Async-signal-safe.
void ResetThreadsInChild();

}  // namespace recorder_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_THIS_THREAD_H_
