// Tests timers in a process that closes its descriptors, or runs out of
// threads.

#include <fcntl.h>
#include <pthread.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/program_fixture.h"
#include "cyber/testing/eventually.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {
namespace {

constexpr int kDescriptors = 64;

// While this exists, no thread can be created, because its stack cannot be
// mapped.
class ThreadShortage {
 public:
  ThreadShortage() {
    pthread_getattr_default_np(&attributes_);
    pthread_attr_getstacksize(&attributes_, &usual_stack_bytes_);
    SetStackBytes(size_t{1} << 60);
  }
  ~ThreadShortage() {
    SetStackBytes(usual_stack_bytes_);
    pthread_attr_destroy(&attributes_);
  }

 private:
  void SetStackBytes(size_t bytes) {
    pthread_attr_setstacksize(&attributes_, bytes);
    pthread_setattr_default_np(&attributes_);
  }

  pthread_attr_t attributes_;
  size_t usual_stack_bytes_ = 0;
};

class TimerResourcesTest : public event::ProgramTest {
 protected:
  TimerResourcesTest() { Configure("enable: false"); }

  bool KeepsFiring() {
    const int target = calls_ + 3;
    return test_support::Eventually([&] { return calls_ >= target; });
  }

  std::atomic<int> calls_{0};
  Timer timer_{1, [this] { ++calls_; }, /*oneshot=*/false};
};

TEST_F(TimerResourcesTest, AfterACloseAllTheProgramsDescriptorsAreLeftAlone) {
  Record([&] {
    timer_.Start();
    ASSERT_TRUE(KeepsFiring());
    for (int fd = STDERR_FILENO + 1; fd < kDescriptors; ++fd) {
      close(fd);
    }
    std::vector<int> unarmed(kDescriptors);
    for (int& fd : unarmed) {
      fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
    }
    const auto expect_untouched = [&] {
      for (const int fd : unarmed) {
        itimerspec setting = {};
        uint64_t expiries = 0;
        ASSERT_EQ(timerfd_gettime(fd, &setting), 0) << fd;
        EXPECT_EQ(setting.it_value.tv_nsec, 0) << fd;
        EXPECT_EQ(read(fd, &expiries, sizeof(expiries)), -1) << fd;
      }
    };
    ASSERT_TRUE(KeepsFiring());
    EXPECT_EQ(test_support::WaitForExit(test_support::Spawn([&] {
                expect_untouched();
                _exit(HasFailure());
              })),
              0);
    timer_.Stop();
    TimingWheel::CleanUp();
    expect_untouched();
  });
}

TEST_F(TimerResourcesTest, TimersHoldNoDescriptor) {
  Record([&] {
    common::GlobalData::Instance();  // This reads the config.
    const int before = open("/dev/null", O_RDONLY);
    close(before);
    timer_.Start();
    EXPECT_TRUE(KeepsFiring());
    EXPECT_EQ(open("/dev/null", O_RDONLY), before);
    timer_.Stop();
  });
}

TEST_F(TimerResourcesTest, WithoutAThreadTheTimerStaysStoppedUntilRestarted) {
  EXPECT_EQ(Run([&] {
              {
                const ThreadShortage shortage;
                timer_.Start();
              }
              EXPECT_FALSE(timer_.IsStarted());
              timer_.Start();
              EXPECT_TRUE(KeepsFiring());
              timer_.Stop();
            }),
            0);
  EXPECT_NE(Stderr().find("Timers cannot start: "), std::string::npos);
}

}  // namespace
}  // namespace cyber
}  // namespace apollo
