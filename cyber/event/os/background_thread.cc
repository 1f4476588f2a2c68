#include "cyber/event/os/background_thread.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Gives the calling thread the CPUs of the main thread, and SCHED_BATCH. That
// policy has an ordinary share of CPU time, but preempts no thread on waking.
void ResetScheduling() {
  const sched_param no_priority = {};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
  cpu_set_t main_cpus;
  if (sched_getaffinity(getpid(), sizeof(main_cpus), &main_cpus) == 0) {
    sched_setaffinity(0, sizeof(main_cpus), &main_cpus);
  }
}

}  // namespace

BackgroundThread::~BackgroundThread() {
  if (joinable_) {
    thread_.join();
  }
}

bool BackgroundThread::Start(const char* name, std::function<void()> body) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  // The new thread inherits this mask, so no signal can ever reach it.
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  running_ = true;
  try {
    thread_ = std::thread([this, name, run = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      ResetScheduling();
      run();
      running_ = false;
      ended_.NotifyAll();
    });
    joinable_ = true;
  } catch (const std::system_error&) {
    running_ = false;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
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
