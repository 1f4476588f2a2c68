#include "cyber/time/wakeup.h"

#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <chrono>

#include "gtest/gtest.h"

#include "cyber/time/testing/watched_thread.h"
#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

using test_support::WatchedThread;

constexpr std::chrono::nanoseconds kForEver = std::chrono::nanoseconds::max();

TEST(WakeupTest, WakesEverySleeper) {
  Wakeup wakeup;
  WatchedThread first(
      [&] { EXPECT_TRUE(wakeup.WaitForNotification(0, kForEver)); });
  WatchedThread second([&] { wakeup.SleepUntil(0, Time::MAX.ToTimespec()); });
  EXPECT_TRUE(first.WaitUntilBlockedIn(SYS_futex));
  EXPECT_TRUE(second.WaitUntilBlockedIn(SYS_futex));
  wakeup.NotifyAll();
}

TEST(WakeupTest, KeepsANotificationThatCameBeforeTheSleepAndPreservesErrno) {
  Wakeup wakeup;
  const uint32_t seen = wakeup.notifications();
  wakeup.NotifyAll();
  errno = ENOSPC;
  wakeup.SleepUntil(seen, Time::MAX.ToTimespec());
  EXPECT_EQ(errno, ENOSPC);
}

TEST(WakeupTest, WaitsOnUntilItsConditionHolds) {
  Wakeup wakeup;
  std::atomic<bool> ready{false};
  WatchedThread waiter([&] {
    EXPECT_TRUE(wakeup.WaitFor(kForEver, [&] { return ready.load(); }));
  });
  EXPECT_TRUE(waiter.WaitUntilBlockedIn(SYS_futex));
  EXPECT_TRUE(
      waiter.WaitUntilBlockedAgainIn(SYS_futex, [&] { wakeup.NotifyAll(); }));
  ready = true;
  wakeup.NotifyAll();
}

TEST(WakeupTest, ASignalDoesNotShortenTheTimeout) {
  EXPECT_TRUE(test_support::RunWithInterruptions(SYS_futex, [] {
    const Duration timeout = Duration::FromMilliseconds(20);
    const Time start = Time::MonoTime();
    EXPECT_FALSE(Wakeup().WaitForNotification(0, timeout.ToChrono()));
    EXPECT_GE(Time::MonoTime() - start, timeout);
  }));
}

}  // namespace

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
