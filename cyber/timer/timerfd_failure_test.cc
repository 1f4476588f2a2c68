// Tests Timer when the system calls behind its thread fail.

#include <dirent.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "gtest/gtest.h"

#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/timer/timer.h"

namespace {

constexpr int kNoCall = -1;

// The system call with this number fails with this errno.
std::atomic<int> failing_call{kNoCall};
std::atomic<int> failing_errno{0};

template <typename... Arguments>
int CallOrFail(int number, Arguments... arguments) {
  if (number == failing_call) {
    errno = failing_errno;
    return -1;
  }
  return static_cast<int>(syscall(number, arguments...));
}

}  // namespace

// These definitions replace the C library's in this program.
extern "C" int timerfd_create(clockid_t clock, int flags) noexcept {
  return CallOrFail(SYS_timerfd_create, clock, flags);
}

extern "C" int timerfd_settime(int fd, int flags, const itimerspec* setting,
                               itimerspec* before) noexcept {
  return CallOrFail(SYS_timerfd_settime, fd, flags, setting, before);
}

extern "C" int epoll_create1(int flags) noexcept {
  return CallOrFail(SYS_epoll_create1, flags);
}

extern "C" int epoll_ctl(int epoll, int operation, int fd,
                         epoll_event* event) noexcept {
  return CallOrFail(SYS_epoll_ctl, epoll, operation, fd, event);
}

extern "C" int epoll_wait(int epoll, epoll_event* events, int count,
                          int timeout) {
  return CallOrFail(SYS_epoll_pwait, epoll, events, count, timeout, nullptr, 0);
}

namespace apollo {
namespace cyber {

namespace {

using test_support::Eventually;

void Fail(int system_call, int error) {
  failing_errno = error;
  failing_call = system_call;
}

int CountDescriptors() {
  DIR* const directory = opendir("/proc/self/fd");
  int count = 0;
  while (readdir(directory) != nullptr) {
    ++count;
  }
  closedir(directory);
  return count;
}

class TimerfdFailureTest : public testing::Test {
 protected:
  // Runs `scenario` in a child, where no timer has been started and no message
  // has been throttled yet. Then expects that timers work once the failure
  // ends.
  void RunInChild(const std::function<void()>& scenario) {
    const pid_t child = test_support::Spawn([&] {
      EXPECT_NE(std::freopen(log_path_.c_str(), "w", stderr), nullptr);
      std::setvbuf(stderr, nullptr, _IONBF, 0);
      scenario();
      failing_call = kNoCall;
      timer_.Start();
      EXPECT_TRUE(Eventually([&] { return calls_ > 0; }));
      std::fflush(stdout);
      _exit(HasFailure() ? 1 : 0);
    });
    EXPECT_EQ(test_support::WaitOrKill(child, std::chrono::seconds(40)), 0)
        << Log();
  }

  void ExpectStartToFail(int system_call, int error,
                         const std::string& message) {
    RunInChild([&] {
      const int descriptors = CountDescriptors();
      Fail(system_call, error);
      timer_.Start();
      EXPECT_FALSE(timer_.IsStarted());
      EXPECT_TRUE(IsLoggedOnce("Timers cannot start: " + message)) << Log();
      EXPECT_EQ(CountDescriptors(), descriptors);
    });
  }

  std::string Log() const { return test_support::ReadFile(log_path_); }

  bool IsLoggedOnce(const std::string& message) const {
    const std::string log = Log();
    return log.find(message) != std::string::npos &&
           log.find(message) == log.rfind(message);
  }

  const test_support::TemporaryDirectory directory_;
  const std::string log_path_ = directory_.path() + "/stderr";
  std::atomic<int> calls_{0};
  Timer timer_{1, [this] { ++calls_; }, /*oneshot=*/false};
};

TEST_F(TimerfdFailureTest, WithoutATimerfdTheTimerStaysStopped) {
  ExpectStartToFail(SYS_timerfd_create, EMFILE,
                    "timerfd_create: Too many open files");
}

TEST_F(TimerfdFailureTest, WithoutEpollTheTimerStaysStopped) {
  ExpectStartToFail(SYS_epoll_create1, EMFILE,
                    "epoll_create1: Too many open files");
  ExpectStartToFail(SYS_epoll_ctl, ENOMEM, "epoll_ctl: Cannot allocate memory");
}

TEST_F(TimerfdFailureTest, AFailureToArmIsLoggedOnceAndShutdownDoesNotHang) {
  RunInChild([&] {
    Fail(SYS_timerfd_settime, EBADF);
    Timer later(
        60000, [] {}, /*oneshot=*/true);
    later.Start();
    timer_.Start();
    timer_.Stop();
    TimingWheel::CleanUp();
    EXPECT_TRUE(IsLoggedOnce("No timer will fire again: timerfd_settime"))
        << Log();
  });
}

TEST_F(TimerfdFailureTest, AFailureToWaitIsLoggedOnceAndShutdownDoesNotHang) {
  RunInChild([&] {
    const std::string message = "No timer will fire again: epoll_wait";
    Fail(SYS_epoll_pwait, EBADF);
    timer_.Start();
    EXPECT_TRUE(Eventually([&] { return IsLoggedOnce(message); })) << Log();
    timer_.Stop();
    TimingWheel::CleanUp();
    EXPECT_TRUE(IsLoggedOnce(message)) << Log();
    EXPECT_EQ(calls_, 0);
  });
}

}  // namespace

}  // namespace cyber
}  // namespace apollo
