#include "cyber/event/os/background_thread.h"

#include <system_error>
#include <utility>

#include "cyber/event/os/daemon_mark.h"
#include "cyber/event/os/own_thread.h"

namespace apollo {
namespace cyber {
namespace event {

BackgroundThread::~BackgroundThread() {
  if (joinable_) {
    thread_.join();
  }
}

bool BackgroundThread::Start(const char* name, std::function<void()> body) {
  running_ = true;
  try {
    thread_ = StartOwnThread(name, ThreadKind::kBackground,
                             [this, run = std::move(body)] {
                               DaemonMark mark;
                               mark.Set(true);
                               run();
                               running_ = false;
                               ended_.NotifyAll();
                             });
    joinable_ = true;
  } catch (const std::system_error&) {
    running_ = false;
  }
  return joinable_;
}

bool BackgroundThread::Join(std::chrono::steady_clock::time_point deadline) {
  if (!ended_.WaitFor(deadline - std::chrono::steady_clock::now(),
                      [this] { return !running_; })) {
    return false;
  }
  if (joinable_.exchange(false)) {
    thread_.join();
  }
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
