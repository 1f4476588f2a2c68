#ifndef CYBER_TIME_TESTING_WATCHED_THREAD_H_
#define CYBER_TIME_TESTING_WATCHED_THREAD_H_

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>

namespace apollo {
namespace cyber {
namespace test_support {

// Runs a function on a new thread, and tells a test when that thread is asleep
// in the kernel. The test can then act on a wait that has certainly begun,
// rather than sleep and hope. It reads the thread's state from /proc.
//
//   WatchedThread sleeper([] { Clock::SleepUntil(Time::MAX); });
//   ASSERT_TRUE(sleeper.WaitUntilBlockedIn(SYS_futex));
//   Clock::SetMode(ClockMode::MODE_CYBER);
class WatchedThread {
 public:
  explicit WatchedThread(std::function<void()> function);
  // Joins the thread, unless it was abandoned.
  ~WatchedThread();

  bool has_returned() const { return state_->has_returned; }

  // Waits until the thread is asleep in the system call with the given number.
  // Returns false if its function returns first, or after a long timeout.
  bool WaitUntilBlockedIn(int system_call);

  // Like WaitUntilBlockedIn(), but the thread must first wake and go back to
  // sleep. `cause` is called to wake it; without one it must wake by itself.
  bool WaitUntilBlockedAgainIn(
      int system_call, const std::function<void()>& cause = [] {});

  // Sends the thread a signal whose handler does nothing.
  void Interrupt() const;

  // Lets a thread that never returns outlive this object.
  void Abandon() { thread_.detach(); }

 private:
  struct State {
    std::atomic<pid_t> id{0};
    std::atomic<bool> has_returned{false};
  };

  bool IsBlockedIn(int system_call) const;
  int64_t CountSleeps() const;

  const std::shared_ptr<State> state_ = std::make_shared<State>();
  std::thread thread_;
};

// Runs `function` on a thread, and interrupts that thread with a signal
// whenever it is found asleep in `system_call`. A short sleep can be missed, so
// this repeats the function until a run is interrupted. Returns false if none
// ever is.
bool RunWithInterruptions(int system_call,
                          const std::function<void()>& function);

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_TESTING_WATCHED_THREAD_H_
