#include "cyber/event/runtime/this_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace recorder_internal {

ProcessState process;
__thread ThreadState this_thread;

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

}  // namespace recorder_internal

}  // namespace event
}  // namespace cyber
}  // namespace apollo
