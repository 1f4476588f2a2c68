// Tests the manager on a fake host, whose clock, alarm and Async the test
// drives.

#include "cyber/timer/timer_manager.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/timer/testing/fake_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {
namespace {

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

constexpr Duration Ms(int64_t count) {
  return Duration::FromMilliseconds(count);
}

class TimerManagerTest : public testing::Test {
 protected:
  ~TimerManagerTest() override {
    for (const auto& task : tasks_) {
      manager_.Stop(task.get());
    }
    host_.jobs.clear();
  }

  TimerTask* Start(Duration period, std::function<void()> callback,
                   MissedTickPolicy policy = MissedTickPolicy::kCatchUp) {
    TimerTask::Plan plan;
    plan.period = period;
    plan.missed_ticks = policy;
    tasks_.push_back(std::make_shared<TimerTask>());
    manager_.Start(tasks_.back().get(), plan, std::move(callback));
    return tasks_.back().get();
  }

  // Returns when a timer of 10 ms is called in its first 60 ms, if its first
  // call takes 25 ms.
  std::vector<int64_t> CallsAfterAStall(MissedTickPolicy policy) {
    std::vector<int64_t> calls;
    TimerTask* const task = Start(
        Ms(10),
        [&] {
          calls.push_back((host_.now - Time()).ToMillisecond());
          host_.now += calls.size() == 1 ? Ms(25) : Duration();
        },
        policy);
    host_.RunUntil(Ms(60));
    manager_.Stop(task);
    return calls;
  }

  FakeHost host_;
  TimerManager manager_{&host_};
  std::vector<std::shared_ptr<TimerTask>> tasks_;
  int calls_ = 0;
};

TEST_F(TimerManagerTest, EveryPeriodFiresOnTimeAndNotANanosecondSooner) {
  for (const Duration period : {Duration::FromMicroseconds(100), Ms(1), Ms(3),
                                Ms(65535), Ms(65536), Ms(UINT32_MAX)}) {
    const Duration start = host_.now - Time();
    calls_ = 0;
    TimerTask* const task = Start(period, [this] { ++calls_; });
    for (int call = 1; call <= 3; ++call) {
      host_.RunUntil(start + period * call - Duration(1));
      ASSERT_EQ(calls_, call - 1) << period;
      host_.RunUntil(start + period * call);
      ASSERT_EQ(calls_, call) << period;
    }
    manager_.Stop(task);
  }
}

TEST_F(TimerManagerTest, LateAlarmsAndSlowCallsAddUpToNoDrift) {
  host_.lateness = Duration::FromMicroseconds(70);
  TimerTask* const task = Start(Ms(1), [this] {
    ASSERT_EQ(host_.now, Time() + Ms(++calls_) + host_.lateness);
    host_.now += Duration::FromMicroseconds(300);
  });
  host_.RunUntil(Ms(20000));
  EXPECT_EQ(calls_, 20000);
  EXPECT_EQ(manager_.Stats(*task).worst_lateness, host_.lateness);
  EXPECT_EQ(manager_.Stats(*task).overruns, 0U);
}

TEST_F(TimerManagerTest, CatchesUpTwoMillisecondsApart) {
  EXPECT_EQ(CallsAfterAStall(MissedTickPolicy::kCatchUp),
            (std::vector<int64_t>{10, 35, 37, 40, 50, 60}));
}

TEST_F(TimerManagerTest, CanSkipTicksAndKeepThePhase) {
  EXPECT_EQ(CallsAfterAStall(MissedTickPolicy::kSkip),
            (std::vector<int64_t>{10, 35, 40, 50, 60}));
  EXPECT_EQ(manager_.Stats(*tasks_[0]).missed_ticks, 1U);
  EXPECT_EQ(manager_.Stats(*tasks_[0]).overruns, 1U);
}

TEST_F(TimerManagerTest, CanRestart) {
  EXPECT_EQ(CallsAfterAStall(MissedTickPolicy::kRestart),
            (std::vector<int64_t>{10, 35, 45, 55}));
}

TEST_F(TimerManagerTest, DoesNotWakeWhileNothingIsDue) {
  Start(Ms(60000), [] {});
  host_.RunUntil(Ms(59999));
  EXPECT_EQ(manager_.alarm_count(), 0U);
  host_.RunUntil(Ms(60000));
  EXPECT_EQ(manager_.alarm_count(), 1U);
}

TEST_F(TimerManagerTest, TheAlarmIsSetForTheNextCallBeforeThisOneBegins) {
  Start(Ms(1),
        [this] { EXPECT_EQ(host_.alarm_time, Time() + Ms(++calls_ + 1)); });
  host_.RunUntil(Ms(5));
  EXPECT_EQ(calls_, 5);
  EXPECT_EQ(manager_.alarm_count(), 5U);
}

TEST_F(TimerManagerTest, ManyTimersKeepTheirOwnPhasesAsOthersComeAndGo) {
  std::mt19937 random(1);
  std::deque<Time> deadlines;
  std::vector<bool> is_stopped;
  for (int step = 0; step < 2000; ++step) {
    const Duration period = Ms(1 + random() % 200);
    Time* const deadline =
        &*deadlines.insert(deadlines.end(), host_.now + period);
    is_stopped.push_back(false);
    Start(period, [&, step, period, deadline] {
      ASSERT_FALSE(is_stopped[step]);
      ASSERT_EQ(host_.now, *deadline);
      *deadline += period;
    });
    const size_t to_stop = random() % tasks_.size();
    manager_.Stop(tasks_[to_stop].get());
    is_stopped[to_stop] = true;
    host_.RunUntil(Duration::FromMicroseconds(333) * step);
  }
  for (size_t i = 0; i < deadlines.size(); ++i) {
    EXPECT_TRUE(is_stopped[i] || deadlines[i] > host_.now) << i;
  }
}

TEST_F(TimerManagerTest, FiveThousandDueAtOncePassThroughAnAsyncOfAThousand) {
  for (int i = 0; i < 5000; ++i) {
    Start(Ms(100), [this] { host_.now += Duration::FromMicroseconds(10); });
  }
  host_.RunUntil(Ms(399));
  for (const auto& task : tasks_) {
    ASSERT_EQ(manager_.Stats(*task).cycles, 3U);
    ASSERT_EQ(manager_.Stats(*task).dropped_dispatches, 0U);
  }
}

TEST_F(TimerManagerTest, ADroppedDispatchIsReportedOnceAndOfferedAgain) {
  TimerTask* const task = Start(Ms(100), [this] { ++calls_; });
  host_.capacity = 0;
  CaptureStderr();
  host_.RunUntil(Ms(150));
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(calls_, 0);
  EXPECT_GT(manager_.Stats(*task).dropped_dispatches, 1U);
  EXPECT_NE(log.find("dropped the dispatch"), std::string::npos);
  EXPECT_EQ(log.find("dropped the dispatch"),
            log.rfind("dropped the dispatch"));

  host_.capacity = 1;
  host_.RunUntil(Ms(300));
  EXPECT_EQ(calls_, 3);
}

TEST_F(TimerManagerTest, AStalledAsyncIsNotFloodedAndItsJobsOutliveTheTimer) {
  auto capture = std::make_shared<int>();
  const std::weak_ptr<int> watched = capture;
  Start(Ms(1), [this, capture = std::move(capture)] { ++calls_; });
  host_.is_stalled = true;
  host_.RunUntil(Ms(60000));
  EXPECT_LT(host_.jobs.size(), 20U);

  manager_.Stop(tasks_[0].get());
  tasks_.clear();
  EXPECT_TRUE(watched.expired());
  host_.is_stalled = false;
  host_.RunUntil(Ms(60010));
  EXPECT_EQ(calls_, 0);
}

TEST_F(TimerManagerTest, ARunnerPostedBeforeShutdownCallsNothingAfterIt) {
  Start(Ms(10), [this] { ++calls_; });
  host_.is_stalled = true;
  host_.RunUntil(Ms(10));
  ASSERT_EQ(host_.jobs.size(), 1U);
  manager_.Shutdown();
  host_.is_stalled = false;
  host_.RunUntil(Ms(15));
  EXPECT_EQ(calls_, 0);
  manager_.Open();
  host_.RunUntil(Ms(15));
  EXPECT_EQ(calls_, 1);
}

TEST_F(TimerManagerTest, ACallbackThatThrowsIsReportedCountedAndGoesOn) {
  TimerTask* const task = Start(Ms(1), [this] {
    if (++calls_ % 2 == 0) {
      throw calls_;
    }
    throw std::runtime_error("no map");
  });
  CaptureStderr();
  host_.RunUntil(Ms(1000));
  const std::string log = GetCapturedStderr();
  EXPECT_EQ(manager_.Stats(*task).exceptions, 1000U);
  EXPECT_NE(log.find("period of 1ms threw: no map"), std::string::npos);
  EXPECT_NE(log.find("not a std::exception"), std::string::npos);
  EXPECT_LT(std::count(log.begin(), log.end(), '\n'), 15);
}

TEST_F(TimerManagerTest, ACallbackThatResumesOnAnotherThreadCanStopItself) {
  host_.coroutine = this;
  Start(Ms(1), [this] {
    std::thread([this] { manager_.Stop(tasks_[0].get()); }).join();
    ++calls_;
  });
  host_.RunUntil(Ms(5));
  EXPECT_EQ(calls_, 1);
  EXPECT_EQ(host_.yields, 0);
}

// The callback plays two parts: a call that is suspended and never resumed, and
// a second coroutine that stops the timer from the same thread.
TEST_F(TimerManagerTest, StopYieldsForASuspendedCallUntilAsyncIsClearlyGone) {
  host_.coroutine = this;
  Start(Ms(1), [this] {
    host_.coroutine = &calls_;
    host_.capacity = 0;
    manager_.Stop(tasks_[0].get());
  });
  CaptureStderr();
  host_.RunUntil(Ms(1));
  EXPECT_NE(GetCapturedStderr().find("Async seems to have shut down"),
            std::string::npos);
  EXPECT_GE(host_.yields, 2000);
}

}  // namespace
}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
