#include "cyber/event/runtime/this_thread.h"

#include <pthread.h>

namespace apollo {
namespace cyber {
namespace event {

namespace recorder_internal {

ProcessState process;
__thread ThreadState this_thread;

namespace {

void StopMeter() {
  this_thread.meter = ThreadMeter();
  this_thread.table_entry = nullptr;
}

// Like ProcessRecorder, this uses a key because its destructor runs after those
// of all thread_local objects.
bool LeaveTableAtThreadExit() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  static bool has_key = false;
  // Unlike the guard of a static variable, pthread_once() survives a fork.
  pthread_once(&once, [] {
    has_key = pthread_key_create(&key, [](void*) {
                if (this_thread.table_entry != nullptr) {
                  process.measured_threads->Leave(this_thread.table_entry);
                  StopMeter();
                }
              }) == 0;
  });
  return has_key && pthread_setspecific(key, &this_thread) == 0;
}

void PublishNames(const NameTable& names) {
  for (const RecordKind kind : {RecordKind::kSched, RecordKind::kTransport}) {
    auto& published = call_state.names[static_cast<int>(kind)];
    // A needless store would take the cache line from all other cores.
    if (published.load(std::memory_order_relaxed) != &names.index(kind)) {
      published.store(&names.index(kind), std::memory_order_relaxed);
    }
  }
}

}  // namespace

void LocateThreadStates() {
  process.thread_offset.store(FixedOffsetOf(&this_thread),
                              std::memory_order_relaxed);
  // An inline call can read no other clock than the cycle counter.
  if (process.counts_cycles) {
    call_state.cursor_offset.store(FixedOffsetOf(this_thread.writer.cursor()),
                                   std::memory_order_relaxed);
  }
}

ThreadWriter* AttachedWriter() {
  ThreadWriter* const writer = &ThisThread()->writer;
  if (!writer->attached()) {
    if (!process.recorder->Attach(writer)) {
      return nullptr;
    }
    Recorder* const recorder = process.recorder->Get();
    PublishNames(*recorder->context().names);
    process.recording_switch->NoteTrace(recorder->pause_log());
  }
  return writer;
}

bool StartMeter() {
  // A forked child has no recorder before its first event.
  const Recorder* const recorder = process.recorder->Get();
  if (this_thread.table_entry != nullptr || recorder == nullptr ||
      !LeaveTableAtThreadExit()) {
    return false;
  }
  ThreadTable::Entry* const entry = process.measured_threads->Enter();
  this_thread.table_entry = entry;
  this_thread.meter.Start(&entry->source, &entry->note, ThisThreadId(),
                          recorder->ns_per_tick());
  return this_thread.meter.is_running();
}

void ResetThreadsInChild() {
  this_thread.writer = ThreadWriter();
  this_thread.processor = 0;
  StopMeter();
  if (process.measured_threads != nullptr) {
    process.measured_threads->AfterForkInChild();
  }
}

}  // namespace recorder_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
