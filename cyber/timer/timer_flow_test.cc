// Tests which causes the sends of timers and of Async's jobs have.

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/perf_flow.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/task/task.h"
#include "cyber/testing/eventually.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using Strings = std::vector<std::string>;

MessageId Id(const std::string& channel, uint64_t seq = 1) {
  return {common::GlobalData::RegisterChannel(channel), 7, seq};
}

class TimerFlowTest : public ProgramTest {
 protected:
  TimerFlowTest() { Configure("enable: true type: TRANSPORT format: COMPACT"); }

  // Expects every send on `channel` to have this task and these causes, and
  // returns how many there are.
  static int CountSends(const Trace& trace, const std::string& channel,
                        const std::string& task, const Strings& causes) {
    int count = 0;
    for (const TraceLine& line : trace.lines) {
      if (line.name == channel) {
        EXPECT_EQ(line.flow.task, task) << channel;
        EXPECT_EQ(line.flow.causes, causes) << channel;
        ++count;
      }
    }
    return count;
  }
};

TEST_F(TimerFlowTest, AJobHasItsCallersCausesAndLeavesNoneBehind) {
  const Trace trace = Record([] {
    for (int i = 0; i < 20; ++i) {
      {
        const CallbackScope scope(TaskIdOf("reader"), Id("/in"));
        Async([] {
          TraceSend(Id("/job"));
          TraceUse(Id("/private"));
        }).get();
      }
      // A job that bypasses Async() sees the pool thread's own causes.
      std::atomic<bool> done{false};
      TaskManager::Instance()->Post([&] {
        TraceSend(Id("/bare"));
        done = true;
      });
      ASSERT_TRUE(test_support::Eventually([&] { return done.load(); }));
    }
  });
  EXPECT_EQ(CountSends(trace, "/job", "reader", {"/in 7 1"}), 20);
  EXPECT_EQ(CountSends(trace, "/bare", "", {}), 20);
}

TEST_F(TimerFlowTest, EachCallOfATimerIsFreshWork) {
  const Trace trace = Record([] {
    const CallbackScope starter(TaskIdOf("starter"), Id("/in"));
    std::atomic<int> calls[2] = {};
    const auto option = [&](int index, const std::string& name) {
      const auto call = [&calls, index, name] {
        TraceSend(Id("/from/" + name));
        TraceUse(Id("/private"));
        ++calls[index];
      };
      TimerOption result(1, call, false);
      result.name = name;
      return result;
    };
    Timer named(option(0, "control"));
    Timer unnamed(option(1, ""));
    named.Start();
    unnamed.Start();
    EXPECT_TRUE(test_support::Eventually(
        [&] { return calls[0] >= 5 && calls[1] >= 5; }));
  });
  EXPECT_GE(CountSends(trace, "/from/control", "control", {}), 5);
  EXPECT_GE(CountSends(trace, "/from/", "", {}), 5);
}

TEST_F(TimerFlowTest, ACallIsMeasuredAndHasItsPeriod) {
  Configure("enable: true type: SCHED format: COMPACT");
  const Trace trace = Record([] {
    for (const bool oneshot : {false, true}) {
      std::atomic<bool> was_called{false};
      TimerOption option(
          3, [&] { was_called = true; }, oneshot);
      option.name = oneshot ? "once" : "periodic";
      Timer timer(option);
      timer.Start();
      EXPECT_TRUE(test_support::Eventually([&] { return was_called.load(); }));
    }
  });
  int calls = 0;
  for (const TraceLine& line : trace.lines) {
    if (line.event == static_cast<int>(SchedPerf::SWAP_OUT)) {
      EXPECT_TRUE(line.flow.has_usage);
      EXPECT_EQ(line.flow.period_ns, line.name == "once" ? 0u : 3000000u);
      ++calls;
    }
  }
  EXPECT_GE(calls, 2);
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
