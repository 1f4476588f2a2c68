#include "cyber/state.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

namespace apollo {
namespace cyber {

namespace {

std::atomic<State> g_state{STATE_UNINITIALIZED};

}  // namespace

State GetState() { return g_state.load(); }

void SetState(const State& state) { g_state.store(state); }

void WaitForShutdown() {
  // Polls, because a signal handler cannot notify a condition variable.
  while (!IsShutdown()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void AsyncShutdown() { kill(getpid(), SIGINT); }

}  // namespace cyber
}  // namespace apollo
