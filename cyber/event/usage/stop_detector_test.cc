#include "cyber/event/usage/stop_detector.h"

#include "gtest/gtest.h"

#include "cyber/event/testing/fake_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr int64_t kMs = 1000000;

class StopDetectorTest : public testing::Test {
 protected:
  bool SleepFindsStop(int64_t blocked_ms, int64_t ready_ms) {
    StopDetector detector(&thread_);
    detector.BeforeSleep();
    thread_.Sleep(blocked_ms * kMs, ready_ms * kMs);
    return detector.AfterSleep(std::chrono::milliseconds(40), &stop_);
  }

  FakeThread thread_;
  ProcessStop stop_ = {};
};

TEST_F(StopDetectorTest, LeavesOutWhatOtherThreadsMayHaveUsed) {
  ASSERT_TRUE(SleepFindsStop(340, 10));
  EXPECT_EQ(stop_.ended_ns_ago, uint64_t{12 * kMs});
  EXPECT_EQ(stop_.min_ns, uint64_t{286 * kMs});
  EXPECT_EQ(stop_.max_ns, uint64_t{338 * kMs});
}

TEST_F(StopDetectorTest, NeedsFiftyMillisecondsThatNothingElseExplains) {
  EXPECT_TRUE(SleepFindsStop(90, 0));
  EXPECT_FALSE(SleepFindsStop(89, 0));
  EXPECT_FALSE(SleepFindsStop(40, 500));
  thread_.has_run_queue = false;
  EXPECT_FALSE(SleepFindsStop(40, 500));
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
