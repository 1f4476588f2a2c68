// Tests the warning that timers are late because Async has no free thread.

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/program_fixture.h"
#include "cyber/testing/eventually.h"
#include "cyber/timer/testing/fake_host.h"
#include "cyber/timer/timer.h"
#include "cyber/timer/timer_manager.h"

namespace apollo {
namespace cyber {
namespace timer_internal {
namespace {

constexpr Duration Ms(int64_t count) {
  return Duration::FromMilliseconds(count);
}

int CountWarnings(const std::string& log) {
  int count = 0;
  for (size_t at = 0;
       (at = log.find("Timers are late", at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

testing::AssertionResult Has(const std::string& log, const std::string& text) {
  return testing::AssertionResult(log.find(text) != std::string::npos) << log;
}

class StallWatchTest : public testing::Test {
 protected:
  ~StallWatchTest() override {
    for (const auto& task : tasks_) {
      manager_.Stop(task.get());
    }
    host_.jobs.clear();
  }

  void Start(Duration period, std::function<void()> callback,
             const std::string& name = "") {
    TimerTask::Plan plan;
    plan.period = period;
    plan.missed_ticks = MissedTickPolicy::kRestart;
    plan.trace_id =
        name.empty() ? 0 : common::GlobalData::RegisterTaskName(name);
    tasks_.push_back(std::make_shared<TimerTask>());
    manager_.Start(tasks_.back().get(), plan, std::move(callback));
  }

  // A callback calls this to hold the pool's only thread. The alarm goes on.
  void Block(Duration duration) {
    host_.is_stalled = true;
    host_.RunUntil(host_.now + duration - Time());
    host_.is_stalled = false;
  }

  std::string LogUntil(Duration since_zero) {
    testing::internal::CaptureStderr();
    host_.RunUntil(since_zero);
    return testing::internal::GetCapturedStderr();
  }

  FakeHost host_;
  TimerManager manager_{&host_};
  std::vector<std::shared_ptr<TimerTask>> tasks_;
};

TEST_F(StallWatchTest, NamesTheCallThatBlocksAndTheTimerThatWaits) {
  Start(
      Ms(10000), [this] { Block(Ms(600)); }, "map\nloader");
  Start(
      Ms(10050), [] {}, "control");
  const std::string log = LogUntil(Ms(11000));
  EXPECT_TRUE(Has(log, "Timer \"control\" has waited 500ms."));
  EXPECT_TRUE(Has(log, "Timer \"map?loader\" began its call 550ms ago"));
  EXPECT_EQ(CountWarnings(log), 1) << log;
}

TEST_F(StallWatchTest, GivesThePeriodCodeAndThreadOfATimerWithoutAName) {
  Start(Ms(10000), [this] { Block(Ms(600)); });
  Start(Ms(10050), [] {});
  const std::string log = LogUntil(Ms(11000));
  EXPECT_TRUE(Has(log, "A timer with a period of 10s (apollo::"));
  EXPECT_TRUE(Has(log, "OfATimerWithoutAName_Test::TestBody()"));
  EXPECT_TRUE(Has(log, "on thread " + std::to_string(syscall(SYS_gettid))));
}

TEST_F(StallWatchTest, WarnsAgainOnlyAfterAMinuteWithoutAStall) {
  bool blocks = true;
  Start(Ms(10000), [&] { Block(blocks ? Ms(3000) : Duration()); });
  Start(Ms(100), [] {});
  EXPECT_EQ(CountWarnings(LogUntil(Ms(305000))), 1);
  blocks = false;
  EXPECT_EQ(LogUntil(Ms(365000)), "");
  blocks = true;
  EXPECT_EQ(CountWarnings(LogUntil(Ms(400000))), 1);
}

TEST_F(StallWatchTest, WarnsIfManyShorterCallsAddUp) {
  for (int i = 0; i < 20; ++i) {
    Start(
        Ms(10000), [this] { Block(Ms(90)); }, "camera");
  }
  EXPECT_TRUE(Has(LogUntil(Ms(15000)), "Timer \"camera\" began its call"));
}

TEST_F(StallWatchTest, SaysSoIfTheCauseIsNotATimer) {
  Start(Ms(10), [] {});
  host_.is_stalled = true;
  EXPECT_TRUE(Has(LogUntil(Ms(1000)), "No timer is in a call"));
}

TEST_F(StallWatchTest, ALongCallThatDelaysNoOtherTimerIsNoStall) {
  Start(Ms(6000), [this] { Block(Ms(5000)); });
  EXPECT_EQ(LogUntil(Ms(30000)), "");
}

TEST_F(StallWatchTest, ShortDelaysDoNotAddUp) {
  Start(Ms(500), [this] { Block(Ms(450)); });
  Start(Ms(10), [] {});
  EXPECT_EQ(LogUntil(Ms(60000)), "");
}

TEST_F(StallWatchTest, AProcessThatWasStoppedGivesNoAlarm) {
  Start(Ms(1000), [this] {
    Block(Ms(50));
    host_.now += Ms(900);
    Block(Ms(20));
  });
  Start(Ms(10), [] {});
  EXPECT_EQ(LogUntil(Ms(60000)), "");
}

TEST_F(StallWatchTest, AnAsyncThatDropsJobsIsNotCalledBusy) {
  Start(Ms(10), [] {});
  host_.capacity = 0;
  EXPECT_FALSE(Has(LogUntil(Ms(3000)), "no free thread"));
}

using RealPoolTest = event::ProgramTest;

TEST_F(RealPoolTest, TheWarningComesWhileTheCallbacksBlock) {
  Configure("enable: false");
  const int status = Run([&] {
    std::promise<void> warned;
    const std::shared_future<void> warning = warned.get_future();
    std::atomic<int> blocked{0};
    TimerOption option(
        1,
        [&] {
          ++blocked;
          warning.wait();
        },
        /*once=*/true);
    option.name = "lidar";
    Timer lidar(option);
    option.name = "radar";
    Timer radar(option);
    Timer control(
        1, [] {}, /*oneshot=*/false);
    lidar.Start();
    radar.Start();
    EXPECT_TRUE(test_support::Eventually([&] { return blocked == 2; }));
    control.Start();
    EXPECT_TRUE(test_support::Eventually([&] { return !Stderr().empty(); }));
    warned.set_value();
  });
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(Has(Stderr(), "Timer \"lidar\" began its call"));
  EXPECT_TRUE(Has(Stderr(), "Timer \"radar\" began its call"));
}

}  // namespace
}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
