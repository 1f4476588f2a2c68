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

// Gives a process one Recorder, started on demand, and each forked child
// another. Thread-safe. Never destroyed, since threads may record to the very
// end.
class ProcessRecorder {
 public:
  ProcessRecorder(RecorderOptions options, TickClock* clock);

  // Null unless this process has started one.
  Recorder* Get() const { return recorder_; }

  // Null if it cannot start, or Stop() came first.
  Recorder* GetOrStart();

  // Attaches the calling thread's writer until the thread ends. False if there
  // is no recorder.
  bool Attach(ThreadWriter* writer);

  // For good.
  void Stop();

  // For pthread_atfork(). The child forgets its parent's recorder, whose
  // threads and pool it does not have.
  void BeforeFork() { starting_.lock(); }
  void AfterForkInParent() { starting_.unlock(); }
  void AfterForkInChild();

 private:
  TickClock* const clock_;
  // Unlike a thread_local's destructor, a key's runs after the thread's last
  // event, and is not run by exit().
  pthread_key_t thread_end_;
  const bool has_key_;

  std::mutex starting_;
  RecorderOptions options_;
  bool may_start_ = true;
  std::atomic<bool> stopped_{false};
  std::atomic<Recorder*> recorder_{nullptr};
  // Those of ancestors: unusable, but no leak for a leak checker to report.
  std::vector<Recorder*> inherited_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_PROCESS_RECORDER_H_
