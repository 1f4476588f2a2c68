#ifndef CYBER_EVENT_OS_BACKGROUND_THREAD_H_
#define CYBER_EVENT_OS_BACKGROUND_THREAD_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "cyber/time/wakeup.h"

namespace apollo {
namespace cyber {
namespace event {

// A thread that disturbs its program as little as possible; see
// ThreadKind::kBackground. It blocks every signal, which also turns SIGXFSZ
// into an error from write(). It does not keep the process alive.
class BackgroundThread {
 public:
  // Waits for the thread, however long that takes.
  ~BackgroundThread();

  // Returns false if the thread cannot be created. `name` must be a literal.
  bool Start(const char* name, std::function<void()> body);

  // Waits for the thread to end. Returns false if it is still running at
  // `deadline`. Thread-safe.
  bool Join(std::chrono::steady_clock::time_point deadline);

 private:
  std::thread thread_;
  std::atomic<bool> running_{false};
  std::atomic<bool> joinable_{false};
  time_internal::Wakeup ended_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_BACKGROUND_THREAD_H_
