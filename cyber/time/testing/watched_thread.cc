#include "cyber/time/testing/watched_thread.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <utility>

#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"

namespace apollo {
namespace cyber {
namespace test_support {

namespace {

std::string ReadProcFile(pid_t thread, const std::string& name) {
  return ReadFile("/proc/self/task/" + std::to_string(thread) + '/' + name);
}

}  // namespace

WatchedThread::WatchedThread(std::function<void()> function)
    : thread_([state = state_, function = std::move(function)] {
        state->id = static_cast<pid_t>(syscall(SYS_gettid));
        function();
        state->has_returned = true;
      }) {}

WatchedThread::~WatchedThread() {
  if (thread_.joinable()) {
    thread_.join();
  }
}

bool WatchedThread::WaitUntilBlockedIn(int system_call) {
  bool is_blocked = false;
  Eventually([&] {
    is_blocked = IsBlockedIn(system_call);
    return is_blocked || has_returned();
  });
  return is_blocked;
}

bool WatchedThread::WaitUntilBlockedAgainIn(
    int system_call, const std::function<void()>& cause) {
  const int64_t sleeps = CountSleeps();
  cause();
  return Eventually([&] { return CountSleeps() > sleeps || has_returned(); }) &&
         WaitUntilBlockedIn(system_call);
}

void WatchedThread::Interrupt() const {
  std::signal(SIGUSR1, [](int) {});
  syscall(SYS_tgkill, getpid(), state_->id.load(), SIGUSR1);
}

bool WatchedThread::IsBlockedIn(int system_call) const {
  // The file starts with the number of the call, or says "running".
  const std::string prefix = std::to_string(system_call) + ' ';
  return ReadProcFile(state_->id, "syscall").rfind(prefix, 0) == 0;
}

int64_t WatchedThread::CountSleeps() const {
  const std::string label = "\nvoluntary_ctxt_switches:";
  const std::string status = ReadProcFile(state_->id, "status");
  const size_t found = status.find(label);
  return found == std::string::npos
             ? 0
             : std::stoll(status.substr(found + label.size()));
}

bool RunWithInterruptions(int system_call,
                          const std::function<void()>& function) {
  return Eventually([&] {
    bool was_interrupted = false;
    WatchedThread thread(function);
    while (thread.WaitUntilBlockedIn(system_call)) {
      thread.Interrupt();
      was_interrupted = true;
    }
    return was_interrupted;
  });
}

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo
