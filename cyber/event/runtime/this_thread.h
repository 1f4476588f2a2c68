#ifndef CYBER_EVENT_RUNTIME_THIS_THREAD_H_
#define CYBER_EVENT_RUNTIME_THIS_THREAD_H_

// The state behind the recording calls of perf_event_cache.h and perf_flow.h.

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/buffer/work.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/runtime/process_recorder.h"
#include "cyber/event/runtime/recording_switch.h"

namespace apollo {
namespace cyber {
namespace event {

namespace recorder_internal {

struct ProcessState {
  // These three are set once, before the PerfEventCache is published.
  ProcessRecorder* recorder = nullptr;
  RecordingSwitch* recording_switch = nullptr;
  bool counts_cycles = false;
  // Counts the times that recording was switched off.
  std::atomic<uint32_t> pauses{0};
};

struct ThreadState {
  ThreadWriter writer;
  int processor = 0;
  flow_internal::Work work = {};
};

extern ProcessState process;
// Unlike an extern thread_local, this is not checked for an initialiser at each
// use.
extern __thread ThreadState this_thread;

// A coroutine must not keep the result across a call that may suspend it.
__attribute__((always_inline)) inline ThreadState* ThisThread() {
  ThreadState* state = &this_thread;
  // In a shared library, finding a thread_local costs a call, which GCC would
  // repeat at each use. The empty asm makes it keep the address in a register.
  asm("" : "+r"(state));
  return state;
}

inline uint64_t Ticks() {
  return __builtin_expect(process.counts_cycles, 1) ? ReadCycleCounter()
                                                    : MonotonicNs();
}

// Returns the calling thread's writer, or null if there is no recorder.
ThreadWriter* AttachedWriter();

}  // namespace recorder_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_THIS_THREAD_H_
