#ifndef CYBER_EVENT_RUNTIME_PROCESS_RECORDER_H_
#define CYBER_EVENT_RUNTIME_PROCESS_RECORDER_H_

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "cyber/event/buffer/thread_writer.h"
#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/runtime/recorder.h"

namespace apollo {
namespace cyber {
namespace event {

// Owns the process's Recorder, which it starts on demand. A forked child gets a
// Recorder of its own. Thread-safe. Never destroy this object, because threads
// may record until the process ends.
class ProcessRecorder {
 public:
  ProcessRecorder(RecorderOptions options, TickClock* clock);

  // Returns null unless this process has started its recorder.
  Recorder* Get() const { return recorder_; }

  // Starts the recorder at the first call. Returns null if that failed, or if
  // Stop() was called before it.
  Recorder* GetOrStart();

  // Attaches the calling thread's writer until the thread ends. Returns false
  // if there is no recorder.
  bool Attach(ThreadWriter* writer);

  // Closes the trace, and prevents a recorder from starting afterwards.
  void Stop();

  // These are the handlers for pthread_atfork(). The child abandons its
  // parent's recorder, because it inherits neither the threads nor the pool.
  void BeforeFork() { starting_.lock(); }
  void AfterForkInParent() { starting_.unlock(); }
  void AfterForkInChild();

 private:
  TickClock* const clock_;
  // This key's destructor detaches a thread's writer. Unlike the destructor of
  // a thread_local, it runs after the thread's last event, and exit() skips it.
  pthread_key_t thread_exit_key_;
  const bool has_key_;

  std::mutex starting_;  // It guards the next two members, and `inherited_`.
  RecorderOptions options_;
  bool may_start_ = true;
  std::atomic<bool> stopped_{false};
  std::atomic<Recorder*> recorder_{nullptr};
  // The recorders of ancestor processes can be neither used nor destroyed. They
  // are kept here so that a leak checker does not report them.
  std::vector<Recorder*> inherited_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_PROCESS_RECORDER_H_
