// Tests Timer with the real thread, Clock and Async.

#include "cyber/timer/timer.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/common/global_data.h"
#include "cyber/state.h"
#include "cyber/task/task.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/clock.h"
#include "cyber/time/testing/watched_thread.h"

namespace apollo {
namespace cyber {

namespace {

using test_support::Eventually;
using test_support::Spawn;
using test_support::WaitForExit;
using test_support::WatchedThread;
using testing::ExitedWithCode;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

constexpr bool kOnce = true;
constexpr bool kPeriodic = false;
constexpr Duration kShortest = Duration::FromMicroseconds(100);

constexpr Duration Ms(int64_t count) {
  return Duration::FromMilliseconds(count);
}

bool Reaches(const std::atomic<int>& count, int least) {
  return Eventually([&] { return count >= least; });
}

// Returns once every timer that is due within `delay` has begun its call, as
// its Stats() count it. This holds because timers are called in deadline order.
void LetTimersRun(Duration delay = Ms(3)) {
  std::atomic<int> calls{0};
  Timer marker(
      delay, [&] { ++calls; }, kOnce);
  marker.Start();
  ASSERT_TRUE(Reaches(calls, 1));
}

// A callback that stays in its first call until it is released.
struct HeldCall {
  std::function<void()> Callback() {
    return [this] {
      ++begun;
      EXPECT_TRUE(Reaches(released, 1));
      ++ended;
    };
  }

  std::atomic<int> begun{0};
  std::atomic<int> released{0};
  std::atomic<int> ended{0};
};

TEST(TimerTest, IsNeverEarlyAndKeepsItsCapturedState) {
  for (const Duration period : {kShortest, Ms(1), Ms(3)}) {
    std::atomic<int> calls{0};
    const Time start = Time::MonoTime();
    Timer timer(
        period,
        [&, own_count = 0]() mutable {
          EXPECT_EQ(++own_count, ++calls);
          EXPECT_GE(Time::MonoTime() - start, period * own_count);
        },
        kPeriodic);
    timer.Start();
    ASSERT_TRUE(Reaches(calls, 20));
    timer.Stop();
    EXPECT_EQ(timer.Stats().cycles, static_cast<uint64_t>(calls));
  }
}

TEST(TimerTest, AOneShotFiresOnceForEachStartAfterAStop) {
  std::atomic<int> calls{0};
  Timer timer(
      1, [&] { ++calls; }, kOnce);
  timer.Start();
  ASSERT_TRUE(Reaches(calls, 1));
  EXPECT_TRUE(timer.IsStarted());
  timer.Start();
  LetTimersRun();
  timer.Stop();
  EXPECT_EQ(calls, 1);
  timer.Start();
  EXPECT_TRUE(Reaches(calls, 2));
}

TEST(TimerTest, NewOptionsTakeEffectAtTheNextStart) {
  std::atomic<int> old_calls{0};
  std::atomic<int> new_calls{0};
  Timer timer(
      1, [&] { ++old_calls; }, kPeriodic);
  timer.Start();
  timer.SetTimerOption({1, [&] { ++new_calls; }, kPeriodic});
  ASSERT_TRUE(Reaches(old_calls, old_calls + 2));
  timer.Stop();
  EXPECT_EQ(new_calls, 0);
  timer.Start();
  EXPECT_TRUE(Reaches(new_calls, 1));
}

TEST(TimerTest, BadOptionsAreReportedAndLeaveItStopped) {
  const auto nothing = [] {};
  const std::pair<TimerOption, const char*> cases[] = {
      {{0, nothing, kPeriodic}, "period must be positive"},
      {{Ms(-1), nothing, kOnce}, "period must be positive"},
      {{Duration(99999), nothing, kPeriodic}, "must be at least 100us"},
      {{5, nullptr, kOnce}, "period of 5ms cannot start: it has no callback"},
  };
  for (const auto& bad : cases) {
    Timer timer(bad.first);
    CaptureStderr();
    timer.Start();
    EXPECT_NE(GetCapturedStderr().find(bad.second), std::string::npos)
        << bad.second;
    EXPECT_FALSE(timer.IsStarted());
    timer.SetTimerOption({1000, nothing, kOnce});
    timer.Start();
    EXPECT_TRUE(timer.IsStarted());
  }
}

TEST(TimerTest, DoesNotStartInSimulationModeButCanLater) {
  std::atomic<int> calls{0};
  Timer timer(
      1, [&] { ++calls; }, kOnce);
  common::GlobalData::Instance()->EnableSimulationMode();
  timer.Start();
  common::GlobalData::Instance()->DisableSimulationMode();
  EXPECT_FALSE(timer.IsStarted());
  timer.Start();
  EXPECT_TRUE(Reaches(calls, 1));
}

TEST(TimerTest, ASlowCallbackDelaysNoOtherTimer) {
  HeldCall slow;
  std::atomic<int> calls{0};
  Timer slow_timer(1, slow.Callback(), kPeriodic);
  Timer timer(
      1, [&] { ++calls; }, kPeriodic);
  slow_timer.Start();
  timer.Start();
  ASSERT_TRUE(Reaches(slow.begun, 1));
  EXPECT_TRUE(Reaches(calls, calls + 10));
  EXPECT_EQ(slow.begun, 1);
  ++slow.released;
}

// Expects that `stop` waits for `call`, which must be running.
void ExpectToWaitFor(HeldCall* call, const std::function<void()>& stop) {
  WatchedThread stopper([&] {
    stop();
    EXPECT_EQ(call->ended, 1);
  });
  EXPECT_TRUE(stopper.WaitUntilBlockedIn(SYS_futex));
  // The wait wakes periodically to probe Async, and must then go on.
  for (int probe = 0; probe < 2; ++probe) {
    EXPECT_TRUE(stopper.WaitUntilBlockedAgainIn(SYS_futex));
  }
  ++call->released;
}

TEST(TimerTest, StopWaitsForTheCallAndCancelDoesNot) {
  HeldCall call;
  Timer timer(1, call.Callback(), kPeriodic);
  timer.Start();
  ASSERT_TRUE(Reaches(call.begun, 1));
  timer.Cancel();
  EXPECT_EQ(call.ended, 0);
  ExpectToWaitFor(&call, [&] { timer.Stop(); });
  LetTimersRun();
  EXPECT_EQ(timer.Stats().cycles, 1U);
  EXPECT_EQ(call.begun, 1);
}

TEST(TimerTest, TheDestructorWaitsForTheCall) {
  HeldCall call;
  auto timer = std::make_unique<Timer>(1, call.Callback(), kPeriodic);
  timer->Start();
  ASSERT_TRUE(Reaches(call.begun, 1));
  ExpectToWaitFor(&call, [&] { timer.reset(); });
}

TEST(TimerTest, StartsWhileAnotherThreadWaitsInStop) {
  HeldCall call;
  Timer timer(1, call.Callback(), kPeriodic);
  timer.Start();
  ASSERT_TRUE(Reaches(call.begun, 1));
  std::thread stopper([&] {
    timer.Stop();
    EXPECT_GE(call.ended, 1);
  });
  EXPECT_TRUE(Eventually([&] { return !timer.IsStarted(); }));
  timer.Start();
  LetTimersRun();
  EXPECT_EQ(timer.Stats().cycles, 1U);
  EXPECT_EQ(call.begun, 1);
  ++call.released;
  stopper.join();
  EXPECT_TRUE(Reaches(call.ended, 3));
}

TEST(TimerTest, ACallbackMayStopRestartAndDeleteItsOwnTimer) {
  std::atomic<int> calls{0};
  std::atomic<int> releases{0};
  std::shared_ptr<int> capture(new int(7), [&](const int* value) {
    delete value;
    ++releases;
  });
  std::unique_ptr<Timer> timer;
  timer = std::make_unique<Timer>(
      1,
      [&, capture = std::move(capture)] {
        timer->Stop();
        if (++calls < 3) {
          timer->Start();
        } else {
          timer.reset();
        }
        EXPECT_EQ(*capture, 7);
      },
      kPeriodic);
  timer->Start();
  EXPECT_TRUE(Reaches(releases, 1));
  EXPECT_EQ(calls, 3);
}

TEST(TimerTest, TwoCallbacksMayStopEachOther) {
  std::array<Timer, 2> timers;
  std::atomic<int> begun{0};
  std::atomic<int> ended{0};
  for (const int i : {0, 1}) {
    timers[i].SetTimerOption({1,
                              [&, i] {
                                ++begun;
                                EXPECT_TRUE(Reaches(begun, 2));
                                timers[1 - i].Stop();
                                ++ended;
                              },
                              kPeriodic});
    timers[i].Start();
  }
  ASSERT_TRUE(Reaches(ended, 2));
  LetTimersRun();
  EXPECT_EQ(timers[0].Stats().cycles + timers[1].Stats().cycles, 2U);
  EXPECT_EQ(begun, 2);
}

// The random delays vary how Stop() interleaves with the dispatch. `calls` is
// not atomic and is freed after each round, so the sanitizers report a late
// call.
TEST(TimerRaceTest, NothingRunsAfterStopOrTheDestructor) {
  const auto race = [](unsigned seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < 400; ++round) {
      const auto calls = std::make_unique<int>(0);
      Timer timer(
          kShortest, [calls = calls.get()] { EXPECT_GT(++*calls, 0); },
          random() % 2 == 0);
      timer.Start();
      Duration::FromMicroseconds(random() % 200).Sleep();
      if (random() % 2 == 0) {
        timer.Stop();
        EXPECT_EQ(timer.Stats().cycles, static_cast<uint64_t>(*calls));
        *calls = -1000;
        LetTimersRun(kShortest);
      }
    }
  };
  std::thread other(race, 1);
  race(2);
  other.join();
}

TEST(TimerRaceTest, CallsNeverOverlapWhateverThreadsAndCallbacksDo) {
  constexpr int kCount = 3;
  std::array<std::atomic<int>, kCount> in_call{};
  std::array<Timer, kCount> timers;
  std::atomic<bool> done{false};
  std::atomic<int> calls{0};
  const auto operate_on_a_timer = [&](unsigned choice) {
    Timer& timer = timers[choice / 4 % kCount];
    if (choice % 4 == 0) {
      timer.Stop();
    } else if (choice % 4 == 1) {
      timer.Cancel();
    } else if (!done) {
      timer.Start();
    }
  };
  for (int i = 0; i < kCount; ++i) {
    timers[i].SetTimerOption({kShortest,
                              [&, i] {
                                EXPECT_EQ(++in_call[i], 1);
                                operate_on_a_timer(std::mt19937(++calls)());
                                --in_call[i];
                              },
                              kPeriodic});
  }
  const auto race = [&](unsigned seed) {
    std::mt19937 random(seed);
    EXPECT_TRUE(Eventually([&] {
      operate_on_a_timer(random());
      return calls >= 1500;
    }));
  };
  std::thread other(race, 1);
  race(2);
  other.join();
  done = true;
  // The second pass stops any that a callback of the first had restarted.
  for (int i = 0; i < 2 * kCount; ++i) {
    timers[i % kCount].Stop();
  }
}

class MockClockTimerTest : public testing::Test {
 protected:
  MockClockTimerTest() { Clock::SetMode(ClockMode::MODE_MOCK); }
  ~MockClockTimerTest() override { Clock::SetMode(ClockMode::MODE_CYBER); }

  TimerOption Following(Duration period) {
    TimerOption option(
        period, [this] { ++calls_; }, kPeriodic);
    option.follow_clock = true;
    return option;
  }

  int CallsAt(Duration since_zero) {
    Clock::SetNow(Time() + since_zero);
    EXPECT_TRUE(Timer::WaitForDueCallbacks());
    return calls_;
  }

  std::atomic<int> calls_{0};
};

TEST_F(MockClockTimerTest, FiresOnlyWhenTheMockTimePassesItsDeadline) {
  Timer timer(Following(Ms(1)));
  timer.Start();
  LetTimersRun();
  EXPECT_EQ(CallsAt(Duration(999999)), 0);
  EXPECT_EQ(CallsAt(Ms(1)), 1);
  EXPECT_EQ(CallsAt(Ms(500)), 500);
}

TEST_F(MockClockTimerTest, RestartsItsScheduleAtJumps) {
  Timer timer(Following(Ms(100)));
  timer.Start();
  EXPECT_EQ(CallsAt(Ms(60050)), 1);
  EXPECT_EQ(timer.Stats().last_clock_jump, Ms(60050));
  EXPECT_EQ(CallsAt(Ms(60149)), 1);
  EXPECT_EQ(CallsAt(Ms(7)), 1);
  EXPECT_EQ(CallsAt(Ms(106)), 1);
  EXPECT_EQ(CallsAt(Ms(107)), 2);
  EXPECT_EQ(timer.Stats().clock_jumps, 2U);
}

TEST_F(MockClockTimerTest, AStartWhileTheClockIsBeingSetCountsFromTheNewTime) {
  Timer timer(Following(Ms(100)));
  const auto subscription = Clock::Subscribe([&](const ClockJump& jump) {
    if (jump.to == Time() + Ms(1)) {
      Clock::SetNow(Time() + Ms(500));  // Subscribers see this later.
      timer.Start();
    }
  });
  Timer first(Following(Ms(1000)));
  first.Start();
  EXPECT_EQ(CallsAt(Ms(1)), 0);
  EXPECT_EQ(CallsAt(Ms(599)), 0);
  EXPECT_EQ(CallsAt(Ms(600)), 1);
}

TEST_F(MockClockTimerTest, GoesOnInRealTimeWhenMockModeEnds) {
  Timer timer(Following(Ms(1)));
  timer.Start();
  Clock::SetMode(ClockMode::MODE_CYBER);
  EXPECT_TRUE(Reaches(calls_, 3));
}

TEST_F(MockClockTimerTest, TheWaitForDueCallbacksCanTimeOut) {
  HeldCall call;
  TimerOption option = Following(Ms(10));
  option.callback = call.Callback();
  Timer timer(option);
  timer.Start();
  Clock::SetNow(Time() + Ms(10));
  EXPECT_FALSE(Timer::WaitForDueCallbacks(Ms(5)));
  ++call.released;
  EXPECT_TRUE(Timer::WaitForDueCallbacks());
  EXPECT_EQ(call.ended, 1);
}

TEST_F(MockClockTimerTest, ShutdownHoldsADueTimerUntilTheNextStart) {
  Timer timer(Following(Ms(1)));
  timer.Start();
  TimingWheel::CleanUp();
  Clock::SetNow(Time() + Ms(1));
  // If the timer thread were running, this would wait for the call and succeed.
  EXPECT_FALSE(Timer::WaitForDueCallbacks());
  EXPECT_EQ(timer.Stats().cycles, 0U);
  TimingWheel::Instance()->Start();
  EXPECT_EQ(CallsAt(Ms(2)), 2);
}

// Each of these runs in a process of its own, from the start of main().
class TimerExitTest : public testing::Test {
 protected:
  TimerExitTest() { testing::GTEST_FLAG(death_test_style) = "threadsafe"; }
};

void ExitWithABusyStaticTimer() {
  static std::atomic<int> begun{0};
  static std::atomic<int> ended{0};
  // This runs after the timer's destructor, and decides the exit status.
  std::atexit([] { _exit(ended == 1 ? 0 : 1); });
  static Timer timer;
  timer.SetTimerOption({kShortest,
                        [] {
                          ++begun;
                          // Only the destructor stops the timer.
                          ended +=
                              Eventually([] { return !timer.IsStarted(); });
                        },
                        kPeriodic});
  timer.Start();
  Reaches(begun, 1);
  std::exit(1);
}

void ExitFromAStaticTimersCallback() {
  static Timer timer(
      1, [] { std::exit(0); }, kPeriodic);
  timer.Start();
  Ms(30000).Sleep();  // If this returns, the test fails.
}

// Shuts down in the order of a fork's Clear(), while one call never ends.
void ExitAfterAsyncHasShutDown() {
  static std::atomic<int> calls{0};
  static Timer stuck(
      1, [] { ++calls, Duration::Max().Sleep(); }, kPeriodic);
  static Timer dropped(
      1, [] {}, kPeriodic);
  stuck.Start();
  dropped.Start();
  Reaches(calls, 1);
  TaskManager::CleanUp();
  const bool counted =
      Eventually([] { return dropped.Stats().dropped_dispatches > 0; });
  TimingWheel::CleanUp();
  SetState(STATE_SHUTDOWN);
  std::exit(counted ? 0 : 1);
}

TEST_F(TimerExitTest, AStaticTimerEndsCleanly) {
  EXPECT_EXIT(ExitWithABusyStaticTimer(), ExitedWithCode(0), "");
  EXPECT_EXIT(ExitFromAStaticTimersCallback(), ExitedWithCode(0), "");
}

TEST_F(TimerExitTest, NothingHangsAfterAsyncHasShutDown) {
  EXPECT_EXIT(ExitAfterAsyncHasShutDown(), ExitedWithCode(0),
              "Async is full or has shut down");
}

TEST(TimingWheelTest, AForkedChildLeavesItsParentsTimersAlone) {
  std::atomic<int> calls{0};
  Timer timer(
      1, [&] { ++calls; }, kPeriodic);
  timer.Start();
  ASSERT_TRUE(Reaches(calls, 1));
  HeldCall held;
  TimerOption option(1, held.Callback(), kOnce);
  option.follow_clock = true;
  Timer running(option);
  running.Start();
  ASSERT_TRUE(Reaches(held.begun, 1));
  std::atomic<int> shots{0};
  Timer fired(
      1, [&] { ++shots; }, kOnce);
  fired.Start();
  ASSERT_TRUE(Reaches(shots, 1));
  LetTimersRun();

  const pid_t child = Spawn([&] {
    const bool all_stopped = !timer.IsStarted() && !fired.IsStarted() &&
                             Timer::WaitForDueCallbacks();
    timer.Stop();
    TimingWheel::CleanUp();
    _exit(all_stopped ? 0 : 1);
  });
  ++held.released;
  EXPECT_EQ(WaitForExit(child), 0);
  EXPECT_TRUE(Reaches(calls, calls + 2));
}

TEST(TimingWheelTest, AForkedChildCanRestartAnInheritedTimer) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "In the child of a threaded process, TSan allows no new "
                  "thread and ASan's allocator may be locked.";
#endif
  std::atomic<int> calls{0};
  Timer timer(
      1, [&] { ++calls; }, kPeriodic);
  timer.Start();
  ASSERT_TRUE(Reaches(calls, 1));
  const pid_t child = Spawn([&] {
    timer.Start();
    const bool fired = Reaches(calls, calls + 2);
    timer.Stop();
    TimingWheel::CleanUp();
    _exit(fired ? 0 : 1);
  });
  EXPECT_EQ(WaitForExit(child), 0);
  EXPECT_TRUE(Reaches(calls, calls + 2));
}

}  // namespace

}  // namespace cyber
}  // namespace apollo
