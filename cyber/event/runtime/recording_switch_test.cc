#include "cyber/event/runtime/recording_switch.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using Ticks = std::vector<uint64_t>;

Ticks EdgesOf(const PauseLog& log) {
  Ticks ticks;
  for (PauseLog::Edge edge = {}; log.Read(edge.next, &edge);) {
    ticks.push_back(edge.ticks);
  }
  return ticks;
}

// The fixture is also the switch's clock, which ticks once at each reading.
class RecordingSwitchTest : public testing::Test, public TickClock {
 protected:
  static constexpr unsigned kTypes = 3;

  ClockSample Sample() override {
    if (interruption_) {
      std::exchange(interruption_, nullptr)();
    }
    return {++ticks_, 0, 0};
  }

  // This runs inside the next reading, as if another thread had cut in.
  std::function<void()> interruption_;
  std::atomic<uint64_t> ticks_{0};
  std::atomic<unsigned> state_{0};
  PauseLog log_ = {};
  RecordingSwitch switch_{&state_, kTypes, this};
};

TEST_F(RecordingSwitchTest, RepeatedCallsMakeOnePause) {
  switch_.SwitchOff();  // There is no trace yet.
  for (const bool on : {true, true, false, false, true, true}) {
    on ? switch_.SwitchOn(&log_) : switch_.SwitchOff();
    EXPECT_EQ(switch_.is_recording(), on);
  }
  EXPECT_EQ(EdgesOf(log_), (Ticks{1, 2}));
}

TEST_F(RecordingSwitchTest, TheClockIsReadOnlyWhileRecordingIsOn) {
  int readings = 0;
  const auto expect_on = [&] { readings += switch_.is_recording(); };
  switch_.SwitchOn(&log_);
  interruption_ = expect_on;
  switch_.SwitchOff();
  interruption_ = expect_on;
  switch_.SwitchOn(&log_);
  EXPECT_EQ(readings, 2);
}

TEST_F(RecordingSwitchTest, SwitchingOffDuringAResumeKeepsThePauseOpen) {
  switch_.SwitchOn(&log_);
  switch_.SwitchOff();
  interruption_ = [&] { switch_.SwitchOff(); };
  switch_.SwitchOn(&log_);
  EXPECT_FALSE(switch_.is_recording());
  EXPECT_EQ(EdgesOf(log_), Ticks{1});
}

TEST_F(RecordingSwitchTest, TwoThreadsThatPauseAtOnceNeedOneResume) {
  switch_.SwitchOn(&log_);
  interruption_ = [&] { switch_.SwitchOff(); };
  switch_.SwitchOff();
  EXPECT_EQ(EdgesOf(log_), Ticks{1});
  switch_.SwitchOn(&log_);
  EXPECT_EQ(EdgesOf(log_), (Ticks{1, 4}));
}

TEST_F(RecordingSwitchTest, ShuttingDownNeitherBeginsNorEndsAPause) {
  switch_.SwitchOn(&log_);
  switch_.SwitchOff();
  switch_.ShutDown();
  switch_.SwitchOn(&log_);
  switch_.SwitchOff();
  switch_.NoteTrace(&log_);
  EXPECT_TRUE(switch_.is_shut_down());
  EXPECT_EQ(EdgesOf(log_), Ticks{1});
}

TEST_F(RecordingSwitchTest, AChildDoesNotEndItsParentsPause) {
  switch_.SwitchOn(&log_);
  switch_.SwitchOff();
  switch_.AfterForkInChild();
  EXPECT_FALSE(switch_.is_recording());
  PauseLog childs = {};
  switch_.SwitchOn(&childs);
  switch_.SwitchOff();
  EXPECT_EQ(EdgesOf(log_), Ticks{1});
  EXPECT_EQ(EdgesOf(childs), Ticks{2});
}

TEST_F(RecordingSwitchTest, ATraceThatStartsWhileRecordingIsOffIsPaused) {
  switch_.SwitchOn(&log_);
  switch_.AfterForkInChild();
  switch_.SwitchOff();
  PauseLog childs = {};
  switch_.NoteTrace(&childs);
  switch_.NoteTrace(&childs);
  switch_.SwitchOn(&childs);
  EXPECT_EQ(EdgesOf(log_), Ticks{});
  EXPECT_EQ(EdgesOf(childs), (Ticks{1, 2}));
}

TEST_F(RecordingSwitchTest, ThreadsThatSwitchAtOnceLeaveTheLogInStep) {
  switch_.SwitchOn(&log_);
  for (int round = 0; round < 20; ++round) {
    OnThreads(4, [&](int thread) {
      for (int i = 0; i < 2000; ++i) {
        (i + thread) % 2 == 0 ? switch_.SwitchOn(&log_) : switch_.SwitchOff();
      }
    });
    ASSERT_EQ(EdgesOf(log_).size() % 2 == 0, switch_.is_recording());
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
