#ifndef CYBER_EVENT_OS_BACKGROUND_THREAD_H_
#define CYBER_EVENT_OS_BACKGROUND_THREAD_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "cyber/event/os/doorbell.h"

namespace apollo {
namespace cyber {
namespace event {

// A thread that keeps out of its program's way. It takes none of its signals
// (which also turns SIGXFSZ into an error from write), and neither the
// real-time priority nor the pinning of the thread that happened to start it.
class BackgroundThread {
 public:
  // Waits for the thread, however long that takes.
  ~BackgroundThread();

  // False if the system has no thread to give. `name` is a literal.
  bool Start(const char* name, std::function<void()> body);

  // False if the thread still runs at `deadline`. Thread-safe.
  bool Join(std::chrono::steady_clock::time_point deadline);

 private:
  std::thread thread_;
  std::atomic<bool> running_{false};
  std::atomic<bool> joinable_{false};
  Doorbell ended_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_BACKGROUND_THREAD_H_
