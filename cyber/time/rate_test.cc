// Tests Rate, and the Clock that it can follow.

#include "cyber/time/rate.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

#include <atomic>
#include <random>
#include <stdexcept>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/state.h"
#include "cyber/testing/eventually.h"
#include "cyber/time/clock.h"
#include "cyber/time/testing/fake_source.h"
#include "cyber/time/testing/watched_thread.h"

namespace apollo {
namespace cyber {

namespace {

using test_support::Eventually;
using test_support::WatchedThread;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;
using time_internal::FakeSource;
using Millis = std::vector<uint64_t>;

constexpr Duration Ms(int64_t count) {
  return Duration::FromMilliseconds(count);
}
constexpr Time AtMs(int64_t count) { return Time::FromMilliseconds(count); }

int Occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos;
       at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

class RateTest : public testing::Test {
 protected:
  // Works for `work`, then sleeps `count` times. Returns when each sleep ended.
  Millis WakeTimes(Rate* rate, Duration work, int count) {
    source_->Advance(work);
    Millis times;
    for (int i = 0; i < count; ++i) {
      rate->Sleep();
      times.push_back(source_->Now().ToMillisecond());
    }
    return times;
  }

  const std::shared_ptr<FakeSource> source_ = std::make_shared<FakeSource>();
};

TEST_F(RateTest, ThePhaseIsExactAfter100000Cycles) {
  const Duration period(3333333);
  Rate rate(period, {}, source_);
  std::mt19937 random(1);
  for (int i = 0; i < 100000; ++i) {
    source_->Advance(Duration::FromMicroseconds(random() % 3000));
    source_->oversleep = Duration::FromMicroseconds(random() % 300);
    rate.Sleep();
  }
  EXPECT_EQ(source_->last_wait, Time() + period * 100000);
  EXPECT_EQ(rate.Stats().cycles, 100000U);
  EXPECT_EQ(rate.Stats().overruns, 0U);
  EXPECT_EQ(rate.Stats().last_lateness, source_->oversleep);
  EXPECT_EQ(rate.Stats().worst_lateness, Duration::FromMicroseconds(299));
}

TEST_F(RateTest, AnOverrunOfUpToAPeriodKeepsThePhase) {
  Rate rate(Ms(10), {}, source_);
  EXPECT_EQ(WakeTimes(&rate, Ms(19), 3), (Millis{19, 20, 30}));
  EXPECT_EQ(WakeTimes(&rate, Ms(20), 3), (Millis{50, 50, 60}));
  EXPECT_EQ(rate.Stats().overruns, 2U);
  EXPECT_EQ(rate.Stats().missed_ticks, 0U);
}

TEST_F(RateTest, ALongerStallRestartsItWithNoBurst) {
  Rate rate(Ms(10), {}, source_);
  EXPECT_EQ(WakeTimes(&rate, Ms(35), 3), (Millis{35, 45, 55}));
  EXPECT_EQ(rate.Stats().missed_ticks, 2U);
  EXPECT_EQ(rate.Stats().worst_lateness, Ms(25));
}

TEST_F(RateTest, CanSkipTicksAndKeepThePhase) {
  RateOption option;
  option.missed_ticks = MissedTickPolicy::kSkip;
  Rate rate(Ms(10), option, source_);
  EXPECT_EQ(WakeTimes(&rate, Ms(35), 3), (Millis{35, 40, 50}));
  EXPECT_EQ(rate.Stats().missed_ticks, 2U);
}

TEST_F(RateTest, CanCatchUp) {
  RateOption option;
  option.missed_ticks = MissedTickPolicy::kCatchUp;
  Rate rate(Ms(10), option, source_);
  EXPECT_EQ(WakeTimes(&rate, Ms(35), 5), (Millis{35, 35, 35, 40, 50}));
  EXPECT_EQ(rate.Stats().missed_ticks, 0U);
  EXPECT_EQ(rate.Stats().overruns, 1U);
}

TEST_F(RateTest, CycleTimeLeavesOutTheSleepAndResetStartsACycle) {
  Rate rate(Ms(10), {}, source_);
  EXPECT_EQ(rate.CycleTime(), Duration());
  WakeTimes(&rate, Ms(3), 1);
  EXPECT_EQ(rate.CycleTime(), Ms(3));
  source_->Advance(Ms(7));
  rate.Reset();
  Rate copy = rate;
  EXPECT_EQ(WakeTimes(&copy, Ms(1), 1), Millis{27});
}

TEST_F(RateTest, SpinningHidesALateWakeUp) {
  RateOption option;
  option.spin = Duration::FromMicroseconds(50);
  Rate rate(Ms(1), option, source_);
  source_->oversleep = Duration::FromMicroseconds(30);
  source_->read_cost = Duration(100);
  rate.Sleep();
  EXPECT_EQ(source_->last_wait, Time::FromMicroseconds(950));
  EXPECT_EQ(source_->Now(), AtMs(1));
}

TEST_F(RateTest, OverrunsWarnOnceAndAreNotCalledJumps) {
  Rate rate(Ms(10), {}, source_);
  const Time start = Time::MonoTime();
  CaptureStderr();
  for (int i = 0; i < 100; ++i) {
    WakeTimes(&rate, Ms(5000), 1);
  }
  const std::string log = GetCapturedStderr();
  EXPECT_GE(Occurrences(log, "10ms overran by 4.99s"), 1) << log;
  EXPECT_LE(Occurrences(log, "overran"),
            1 + (Time::MonoTime() - start) / Ms(5000));
  EXPECT_EQ(Occurrences(log, "jump"), 0);
  EXPECT_EQ(rate.Stats().overruns, 100U);
  EXPECT_EQ(rate.Stats().clock_jumps, 0U);
}

TEST(LogThrottleTest, SaysHowManyItSuppressed) {
  time_internal::LogThrottle throttle(2);
  std::string message = "late";
  EXPECT_TRUE(throttle.Admit(AtMs(0), &message));
  EXPECT_TRUE(throttle.Admit(AtMs(1), &message));
  EXPECT_FALSE(throttle.Admit(AtMs(4999), &message));
  EXPECT_TRUE(throttle.Admit(AtMs(5000), &message));
  EXPECT_EQ(message, "late (1 more since the last report)");
}

TEST(RealRateTest, TheArgumentsTypePicksTheUnit) {
  EXPECT_EQ(Rate(50.0).ExpectedCycleTime(), Ms(20));
  EXPECT_EQ(Rate(uint64_t{50}).ExpectedCycleTime(), Duration(50));
  EXPECT_EQ(Rate(UINT64_MAX).ExpectedCycleTime(), Duration::Max());
}

TEST(RealRateTest, ABadFrequencyIsReportedAndMakesNoBusyLoop) {
  CaptureStderr();
  for (const double hertz :
       {0.0, -0.0, -1.0, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_EQ(Rate(hertz).ExpectedCycleTime(), Ms(100));
  }
  EXPECT_EQ(Rate(Ms(-1)).ExpectedCycleTime(), Ms(100));
  EXPECT_EQ(Occurrences(GetCapturedStderr(), "needs a positive frequency"), 5);
}

TEST(RealRateTest, IsNeverEarlyUnderSignalsAndLeavesTheThreadAsItWas) {
  for (const bool follow_clock : {false, true}) {
    const int system_call = follow_clock ? SYS_futex : SYS_clock_nanosleep;
    EXPECT_TRUE(test_support::RunWithInterruptions(system_call, [=] {
      prctl(PR_SET_TIMERSLACK, 77000L, 0L, 0L, 0L);
      const int slack = prctl(PR_GET_TIMERSLACK, 0L, 0L, 0L, 0L);
      RateOption option;
      option.follow_clock = follow_clock;
      const Time start = Time::MonoTime();
      Rate rate(Ms(5), option);
      for (int cycle = 1; cycle <= 5; ++cycle) {
        rate.Sleep();
        EXPECT_GE(Time::MonoTime() - start, Ms(5) * cycle);
      }
      EXPECT_EQ(prctl(PR_GET_TIMERSLACK, 0L, 0L, 0L, 0L), slack);
    }));
  }
}

class ClockTest : public testing::Test {
 protected:
  ClockTest() { Clock::SetMode(ClockMode::MODE_MOCK); }
  ~ClockTest() override {
    SetState(STATE_UNINITIALIZED);
    Clock::SetMode(ClockMode::MODE_CYBER);
  }

  // Runs `sleep` on a thread. Once that thread is asleep, repeats `wake` until
  // `sleep` returns.
  static void SleepAndWake(const std::function<void()>& sleep,
                           const std::function<void()>& wake) {
    WatchedThread sleeper(sleep);
    EXPECT_TRUE(sleeper.WaitUntilBlockedIn(SYS_futex));
    EXPECT_TRUE(Eventually([&] {
      wake();
      return sleeper.has_returned();
    }));
  }

  static Rate Following(Duration period) {
    RateOption option;
    option.follow_clock = true;
    return Rate(period, option);
  }
};

TEST_F(ClockTest, EverySetModeResetsTheMockTime) {
  Clock::SetNowInSeconds(1.5);
  EXPECT_EQ(Clock::NowInSeconds(), 1.5);
  Clock::SetMode(ClockMode::MODE_MOCK);
  EXPECT_EQ(Clock::Now(), Time());
}

TEST_F(ClockTest, BadCallsAreReportedAndChangeNothing) {
  Clock::SetMode(ClockMode::MODE_CYBER);
  CaptureStderr();
  Clock::SetNow(Time(5));
  Clock::SetMode(static_cast<ClockMode>(7));
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(Occurrences(log, "unless the mode is MODE_MOCK"), 1);
  EXPECT_EQ(Occurrences(log, "unknown mode 7"), 1);
  EXPECT_EQ(Clock::mode(), ClockMode::MODE_CYBER);
  EXPECT_NEAR(Clock::NowInSeconds(), Time::Now().ToSecond(), 60);
}

TEST_F(ClockTest, SubscribersAreToldOfEachJumpAndItsSize) {
  std::vector<ClockJump> jumps;
  ClockSubscription subscription = Clock::Subscribe(
      [&](const ClockJump& jump) { jumps.push_back(jump); }, Ms(50));
  Clock::SetNow(AtMs(49));
  Clock::SetNow(AtMs(99));
  Clock::SetNow(AtMs(98));
  Clock::SetMode(ClockMode::MODE_CYBER);
  Clock::SetMode(ClockMode::MODE_CYBER);
  subscription.Cancel();
  Clock::SetMode(ClockMode::MODE_MOCK);
  ASSERT_EQ(jumps.size(), 3U);
  EXPECT_EQ(jumps[0].Size(), Ms(50));
  EXPECT_EQ(jumps[1].Size(), Ms(-1));
  EXPECT_FALSE(jumps[1].ChangesMode());
  EXPECT_EQ(jumps[2].to_mode, ClockMode::MODE_CYBER);
  EXPECT_NEAR(jumps[2].Size().ToSecond(), Time::Now().ToSecond(), 60);
}

TEST_F(ClockTest, ASubscriberMaySetTheClockCancelItselfAndThrow) {
  ClockSubscription one_shot = Clock::Subscribe([&one_shot](const ClockJump&) {
    one_shot.Cancel();
    Clock::SetNow(AtMs(2));
    throw std::runtime_error("oops");
  });
  Millis seen_times;
  const ClockSubscription listener =
      Clock::Subscribe([&](const ClockJump& jump) {
        seen_times.push_back(jump.to.ToMillisecond());
      });
  Clock::SetNow(AtMs(1));
  Clock::SetNow(AtMs(3));
  EXPECT_EQ(seen_times, (Millis{1, 2, 3}));
}

TEST_F(ClockTest, CancelWaitsForACallbackThatIsRunning) {
  std::atomic<bool> begun{false};
  std::atomic<bool> released{false};
  ClockSubscription subscription = Clock::Subscribe([&](const ClockJump&) {
    begun = true;
    EXPECT_TRUE(Eventually([&] { return released.load(); }));
  });
  const WatchedThread setter([] { Clock::SetNow(AtMs(1)); });
  ASSERT_TRUE(Eventually([&] { return begun.load(); }));
  WatchedThread canceller([&] {
    subscription.Cancel();
    EXPECT_TRUE(released);
  });
  EXPECT_TRUE(canceller.WaitUntilBlockedIn(SYS_futex));
  released = true;
}

TEST_F(ClockTest, ASubscriptionCancelledDuringAJumpIsNotToldOfIt) {
  ClockSubscription second;
  const ClockSubscription first =
      Clock::Subscribe([&](const ClockJump&) { second.Cancel(); });
  int calls = 0;
  second = Clock::Subscribe([&](const ClockJump&) { ++calls; });
  Clock::SetNow(AtMs(1));
  EXPECT_EQ(calls, 0);
}

// A late callback would use a destroyed vector, which the sanitizers report.
TEST_F(ClockTest, NothingIsCalledAfterItsSubscriptionEnds) {
  const WatchedThread subscriber([] {
    for (int i = 0; i < 2000; ++i) {
      std::vector<Time> seen_times;
      ClockSubscription subscription = Clock::Subscribe(
          [&](const ClockJump& jump) { seen_times.push_back(jump.to); });
      const Time before = Clock::Now();
      subscription.Cancel();
      EXPECT_TRUE(seen_times.empty() || seen_times.back() <= Clock::Now());
      EXPECT_LE(before, Clock::Now());
    }
  });
  while (!subscriber.has_returned()) {
    Clock::SetNow(Clock::Now() + Ms(1));
  }
}

TEST_F(ClockTest, ASleepEndsWhenTheMockTimeArrives) {
  SleepAndWake(
      [] {
        EXPECT_TRUE(Clock::SleepUntil(AtMs(20000)));
        const Time woken = Clock::Now();
        EXPECT_GE(woken, AtMs(20000));
        EXPECT_TRUE(Clock::SleepFor(Ms(20000)));
        EXPECT_GE(Clock::Now() - woken, Ms(20000));
      },
      [] { Clock::SetNow(Clock::Now() + Ms(1000)); });
}

TEST_F(ClockTest, ASleepEndsWhenTheModeChangesEvenBriefly) {
  SleepAndWake([] { EXPECT_FALSE(Clock::SleepUntil(Time::MAX)); },
               [] {
                 Clock::SetMode(ClockMode::MODE_CYBER);
                 Clock::SetMode(ClockMode::MODE_MOCK);
               });
}

TEST_F(ClockTest, SleepsEndAtShutdown) {
  Rate rate = Following(Ms(10));
  SleepAndWake(
      [&] {
        EXPECT_FALSE(Clock::SleepFor(Ms(1)));
        rate.Sleep();
      },
      [] { SetState(STATE_SHUTTING_DOWN); });
  EXPECT_EQ(rate.Stats().cycles, 0U);
}

TEST_F(ClockTest, OutsideMockModeSleepsAreReal) {
  Clock::SetMode(ClockMode::MODE_CYBER);
  const Time start = Time::MonoTime();
  EXPECT_TRUE(Clock::SleepFor(Ms(5)));
  EXPECT_TRUE(Clock::SleepUntil(Time::Now() + Ms(5)));
  EXPECT_GE(Time::MonoTime() - start, Ms(10));
}

TEST_F(ClockTest, ARateWaitsForTheMockTime) {
  Rate rate = Following(Ms(3600000));
  SleepAndWake(
      [&] {
        rate.Sleep();
        EXPECT_GE(Clock::Now(), AtMs(3600000));
      },
      [] { Clock::SetNow(Clock::Now() + Ms(100000)); });
}

TEST_F(ClockTest, ARateRestartsItsScheduleAfterAJumpBack) {
  Clock::SetNow(AtMs(60000));
  Rate rate = Following(Ms(100));
  Clock::SetNow(AtMs(7));
  Clock::SetNow(AtMs(110));
  CaptureStderr();
  rate.Sleep();
  EXPECT_EQ(Occurrences(GetCapturedStderr(), "jump by -59.993s"), 1);
  EXPECT_EQ(rate.Stats().clock_jumps, 1U);
  EXPECT_EQ(rate.Stats().last_lateness, Ms(3));
}

TEST_F(ClockTest, ARateTellsAJumpForwardFromAnOverrun) {
  Rate rate = Following(Ms(100));
  for (int step = 1; step <= 10; ++step) {
    Clock::SetNow(AtMs(500 * step));
  }
  rate.Sleep();
  EXPECT_EQ(rate.Stats().clock_jumps, 0U);
  Clock::SetNow(AtMs(10003));
  rate.Sleep();
  Clock::SetNow(AtMs(10103));
  rate.Sleep();
  const TickStats stats = rate.Stats();
  EXPECT_EQ(stats.overruns, 1U);
  EXPECT_EQ(stats.missed_ticks, 49U);
  EXPECT_EQ(stats.clock_jumps, 1U);
  EXPECT_EQ(stats.last_clock_jump, Ms(5003));
  EXPECT_EQ(stats.last_lateness, Duration());
}

TEST_F(ClockTest, ASleepingRateGoesOnInRealTimeWhenMockModeEnds) {
  Rate rate = Following(Ms(5));
  SleepAndWake([&] { rate.Sleep(); },
               [] { Clock::SetMode(ClockMode::MODE_CYBER); });
  EXPECT_EQ(rate.Stats().clock_jumps, 1U);
  EXPECT_EQ(rate.Stats().cycles, 1U);
}

}  // namespace

}  // namespace cyber
}  // namespace apollo
