#include "cyber/event/runtime/process_recorder.h"

#include <utility>

#include "cyber/event/os/errno_keeper.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

void DetachWriter(void* writer) {
  static_cast<ThreadWriter*>(writer)->Detach();
}

}  // namespace

ProcessRecorder::ProcessRecorder(RecorderOptions options, TickClock* clock)
    : clock_(clock),
      has_key_(pthread_key_create(&thread_exit_key_, DetachWriter) == 0),
      options_(std::move(options)) {}

Recorder* ProcessRecorder::GetOrStart() {
  if (Recorder* const recorder = Get()) {
    return recorder;
  }
  const std::lock_guard<std::mutex> lock(starting_);
  if (may_start_ && !stopped_) {
    may_start_ = false;
    // AfterForkInChild() must not allocate, so make room for it now.
    inherited_.reserve(inherited_.size() + 1);
    const ErrnoKeeper keeper;
    // Keep the resolved path, so that a forked child writes beside its parent
    // even if the working directory has changed.
    options_.directory = ResolvePath(options_.directory);
    recorder_ = Recorder::Start(options_, clock_).release();
  }
  return Get();
}

bool ProcessRecorder::Attach(ThreadWriter* writer) {
  Recorder* const recorder = GetOrStart();
  if (recorder == nullptr) {
    return false;
  }
  writer->Attach(recorder->context());
  if (has_key_) {
    pthread_setspecific(thread_exit_key_, writer);
  }
  return true;
}

void ProcessRecorder::Stop() {
  stopped_ = true;
  if (Get() == nullptr) {
    const std::lock_guard<std::mutex> wait_for_start(starting_);
  }
  if (Recorder* const recorder = Get()) {
    recorder->Stop();
  }
}

void ProcessRecorder::AfterForkInChild() {
  File::CloseAllInChild();
  if (Recorder* const parent_recorder = recorder_.exchange(nullptr)) {
    inherited_.push_back(parent_recorder);
  }
  may_start_ = true;
  starting_.unlock();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
