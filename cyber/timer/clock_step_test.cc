// Tests loops, timers and the trace while libfaketime steps the wall clock of
// this process. If libfaketime is missing, no step happens and the tests fail.

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/perf_event_cache.h"
#include "cyber/event/testing/trace_reader.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/timer/timer.h"

// libfaketime shifts absolute deadlines even on the monotonic clock, which a
// real step does not. This definition replaces its wrapper.
extern "C" int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                               timespec* left) {
  return syscall(SYS_clock_nanosleep, clock, flags, time, left) == 0 ? 0
                                                                     : errno;
}

namespace apollo {
namespace cyber {
namespace {

using test_support::Eventually;

constexpr Duration kPeriod = Duration::FromMilliseconds(5);
constexpr int kHour = 3600;

std::string OffsetFile() { return testing::TempDir() + "/offset"; }

void SetOffset(int seconds) {
  const std::string next = OffsetFile() + ".next";
  test_support::WriteFile(next,
                          (seconds < 0 ? "" : "+") + std::to_string(seconds));
  std::rename(next.c_str(), OffsetFile().c_str());
}

// A wait that followed a step back would outlast the test's time limit, and one
// that followed a step forward would be early.
class ClockStepTest : public testing::TestWithParam<int> {
 protected:
  ~ClockStepTest() override { SetOffset(0); }

  void Step() {
    const Time before = Time::Now();
    SetOffset(GetParam());
    ASSERT_NEAR((Time::Now() - before).ToSecond(), GetParam(), 60);
  }

  Duration Elapsed() const { return Time::MonoTime() - start_; }

 private:
  const Time start_ = Time::MonoTime();
};

INSTANTIATE_TEST_SUITE_P(BackAndForward, ClockStepTest,
                         testing::Values(-kHour, kHour));

TEST_P(ClockStepTest, ARateHoldsItsPace) {
  Rate rate(kPeriod);
  for (int cycle = 1; cycle <= 10; ++cycle) {
    if (cycle == 5) {
      Step();
    }
    rate.Sleep();
    EXPECT_GE(Elapsed(), kPeriod * cycle);
  }
  EXPECT_LE(rate.Stats().worst_lateness, Elapsed());
  EXPECT_EQ(rate.Stats().clock_jumps, 0U);
}

TEST_P(ClockStepTest, ATimerHoldsItsPace) {
  std::atomic<int> calls{0};
  Timer timer(
      kPeriod, [&] { EXPECT_GE(Elapsed(), kPeriod * ++calls); },
      /*oneshot=*/false);
  timer.Start();
  ASSERT_TRUE(Eventually([&] { return calls >= 2; }));
  Step();
  const int at_step = calls;
  EXPECT_TRUE(Eventually([&] { return calls >= at_step + 5; }));
}

TEST(RecordedClockStepTest, IsNotedWithItsSizeAndItsPlaceInTheFile) {
  const test_support::TemporaryDirectory directory;
  setenv("CYBER_PERF", "all", 1);
  setenv("CYBER_PERF_DIR", directory.path().c_str(), 1);
  event::PerfEventCache* const cache = event::PerfEventCache::Instance();
  cache->AddTransportEvent(event::TransPerf::SEND, 1, 1);
  SetOffset(-kHour);
  ASSERT_TRUE(cache->Flush());
  cache->AddTransportEvent(event::TransPerf::SEND, 1, 2);
  cache->Shutdown();
  SetOffset(0);

  const event::TracePart part = event::Trace(directory.path()).parts.at(0);
  ASSERT_EQ(part.lines.size(), 2U);
  EXPECT_NEAR((part.lines[0].stamp - part.lines[1].stamp) * 1e-9, kHour, 60);
  ASSERT_EQ(part.meta.clock_steps_size(), 1);
  const proto::PerfMeta::ClockStep& step = part.meta.clock_steps(0);
  EXPECT_NEAR(step.step_ns() * 1e-9, -kHour, 0.1);
  EXPECT_EQ(step.offset(),
            test_support::ReadFile(part.path).find(part.lines[1].text));
}

}  // namespace
}  // namespace cyber
}  // namespace apollo

int main(int argc, char** argv) {
  if (std::getenv("FAKETIME_TIMESTAMP_FILE") == nullptr) {
    apollo::cyber::SetOffset(0);
    setenv("FAKETIME_TIMESTAMP_FILE", apollo::cyber::OffsetFile().c_str(), 1);
    setenv("FAKETIME_NO_CACHE", "1", 1);
    setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1", 1);
    setenv("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1", 1);
    execv(argv[0], argv);
    std::perror(argv[0]);
    return 1;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
