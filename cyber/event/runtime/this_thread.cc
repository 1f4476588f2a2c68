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

}  // namespace

ThreadWriter* AttachedWriter() {
  ThreadWriter* const writer = &this_thread.writer;
  if (!writer->attached()) {
    if (!process.recorder->Attach(writer)) {
      return nullptr;
    }
    process.recording_switch->NoteTrace(process.recorder->Get()->pause_log());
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
