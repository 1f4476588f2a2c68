// Tests the host's Async and scheduler, with the config in testdata.

#include "cyber/task/task.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/testing/eventually.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {
namespace {

using test_support::Eventually;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

class TaskTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    setenv("CYBER_PATH", "cyber/task/testdata", 1);
  }
};

TEST_F(TaskTest, TheFutureHasTheResultOrWhatWasThrown) {
  EXPECT_EQ(Async([](int a, int b) { return a * b; }, 6, 7).get(), 42);
  EXPECT_THROW(Async([] { throw std::range_error("far"); }).get(),
               std::range_error);
}

TEST_F(TaskTest, ThePoolHasTheConfiguredSizeAndAtLeastTwo) {
  EXPECT_EQ(scheduler::Scheduler({}).TaskPoolSize(), 2U);
  std::atomic<int> running{0};
  const auto meet = [&] {
    ++running;
    return Eventually([&] { return running == 3; });
  };
  std::future<bool> met[] = {Async(meet), Async(meet), Async(meet)};
  for (std::future<bool>& each : met) {
    EXPECT_TRUE(each.get());
  }
}

TEST_F(TaskTest, WorkAfterShutdownBreaksItsPromise) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto post_too_late = [] {
    Async([] {}).get();
    TaskManager::CleanUp();
    try {
      Async([] {}).get();
    } catch (const std::future_error& error) {
      std::exit(error.code() == std::future_errc::broken_promise ? 0 : 1);
    }
  };
  EXPECT_EXIT(post_too_late(), testing::ExitedWithCode(0), "");
}

TEST_F(TaskTest, AThreadGetsTheCpusOfItsEntry) {
  const int cpu = sched_getcpu();
  proto::SchedulerConf conf;
  conf.add_threads()->set_name("pinned");
  conf.mutable_threads(0)->set_cpuset(std::to_string(cpu));
  std::promise<void> placed;
  cpu_set_t cpus;
  std::thread thread([&] {
    placed.get_future().wait();
    pthread_getaffinity_np(pthread_self(), sizeof(cpus), &cpus);
  });
  scheduler::Scheduler(conf).SetInnerThreadAttr("pinned", &thread);
  placed.set_value();
  thread.join();
  EXPECT_EQ(CPU_COUNT(&cpus), 1);
  EXPECT_TRUE(CPU_ISSET(cpu, &cpus));
}

TEST_F(TaskTest, TheTimerThreadGoesByItsNameAndSurvivesABadEntry) {
  std::promise<void> fired;
  Timer timer(
      1, [&] { fired.set_value(); }, /*oneshot=*/true);
  CaptureStderr();
  timer.Start();
  EXPECT_NE(GetCapturedStderr().find(
                "Thread timer cannot have policy \"SCHED_SUNDIAL\""),
            std::string::npos);
  fired.get_future().wait();
}

}  // namespace
}  // namespace cyber
}  // namespace apollo
