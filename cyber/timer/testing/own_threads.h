#ifndef CYBER_TIMER_TESTING_OWN_THREADS_H_
#define CYBER_TIMER_TESTING_OWN_THREADS_H_

// Lets a test start the libraries' threads, and find them by name.

#include <sys/types.h>

#include <cstdlib>
#include <future>
#include <string>
#include <vector>

#include "cyber/event/testing/program_fixture.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {

// The sanitizers do not support the child of a process with threads: they
// refuse it new threads, or report the memory of its parent's as leaked.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kMayForkWithThreads = false;
#else
constexpr bool kMayForkWithThreads = true;
#endif

// Starts the timer thread and the pool, and returns once a timer has fired.
inline void FireATimer() {
  std::promise<void> fired;
  Timer timer(
      1, [&] { fired.set_value(); }, /*oneshot=*/true);
  timer.Start();
  fired.get_future().wait();
}

// Returns the ids of this process's threads whose names start with `name`.
inline std::vector<pid_t> ThreadsNamed(const std::string& name) {
  std::vector<pid_t> threads;
  for (const std::string& task : event::FilesIn("/proc/self/task", "")) {
    const pid_t id = std::atoi(task.substr(task.rfind('/') + 1).c_str());
    if (id != 0 &&
        test_support::ReadFile(task + "/comm").compare(0, name.size(), name) ==
            0) {
      threads.push_back(id);
    }
  }
  return threads;
}

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_TESTING_OWN_THREADS_H_
