#ifndef CYBER_TESTING_EVENTUALLY_H_
#define CYBER_TESTING_EVENTUALLY_H_

#include <chrono>
#include <thread>

namespace apollo {
namespace cyber {
namespace test_support {

// Polls `condition` until another thread or process makes it true. Returns
// false if `timeout` passes first. The default is long enough that only a
// failing test waits for it, even on a loaded machine.
template <typename Condition>
bool Eventually(Condition condition,
                std::chrono::nanoseconds timeout = std::chrono::seconds(30)) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return true;
}

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TESTING_EVENTUALLY_H_
