// Tests message flow in whole programs, by what their traces say.

#include "cyber/event/perf_flow.h"

#include <chrono>
#include <csignal>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/event/recovery.h"
#include "cyber/event/testing/allocation_count.h"
#include "cyber/event/testing/program_fixture.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using testing::ElementsAre;

MessageId Id(const std::string& channel, uint64_t seq) {
  return {common::GlobalData::RegisterChannel(channel), 7, seq};
}

void SendOut() { TraceSend(Id("/out", 1)); }

// Describes each send as "task: cause, cause,".
std::vector<std::string> Sends(const Trace& trace) {
  std::vector<std::string> sends;
  for (const TraceLine& line : trace.lines) {
    if (line.type == 1 && line.event == 0) {
      sends.push_back(line.flow.task + ':');
      for (const std::string& cause : line.flow.causes) {
        sends.back() += ' ' + cause + ',';
      }
      sends.back() += line.flow.omits_causes ? " ..." : "";
    }
  }
  return sends;
}

// Describes each event as "stage channel seq adder".
std::vector<std::string> Events(const Trace& trace) {
  std::vector<std::string> events;
  for (const TraceLine& line : trace.lines) {
    events.push_back(std::to_string(line.event) + ' ' + line.name + ' ' +
                     std::to_string(line.seq) + ' ' +
                     Split(line.text, '\t').back());
  }
  return events;
}

void HandleOneMessage() {
  TraceDispatch(Id("/lidar", 5));
  const CallbackScope scope(TaskIdOf("planner"), Id("/lidar", 5));
  TraceUse(Id("/pose", 9));
  SendOut();
}

class FlowTest : public ProgramTest {
 protected:
  FlowTest() { Configure("enable: true format: COMPACT"); }
};

class FlowFormatTest : public ProgramTest,
                       public testing::WithParamInterface<std::string> {
 protected:
  FlowFormatTest() { Configure("enable: true format: " + GetParam()); }

  static void ExpectOneMessage(const Trace& trace) {
    EXPECT_TRUE(trace.IsComplete());
    EXPECT_THAT(Events(trace), ElementsAre("6 /lidar 5 -", "8 /lidar 5 planner",
                                           "9 /lidar 5 planner", "0 /out 1 -",
                                           "10 /lidar 5 end of planner"));
    const bool is_compact = GetParam() == "COMPACT";
    EXPECT_THAT(
        Sends(trace),
        ElementsAre(is_compact ? "planner: /lidar 7 5, /pose 7 9," : ":"));
    for (const TraceLine& line : trace.lines) {
      EXPECT_EQ(line.flow.writer_id, is_compact ? 7u : 0u);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Both, FlowFormatTest,
                         testing::Values("TEXT", "COMPACT"));

TEST_P(FlowFormatTest, RecordsADispatchACallbackAndASend) {
  ExpectOneMessage(Record(HandleOneMessage));
}

TEST_P(FlowFormatTest, ACrashLosesNoFlow) {
  Run([] {
    HandleOneMessage();
    raise(SIGKILL);
  });
  ASSERT_EQ(Recover(dir()).at(0).error, "");
  ExpectOneMessage(Trace(dir()));
}

TEST_P(FlowFormatTest, KeepsNamesThatCannotBeInterned) {
  const std::string longest = '\n' + std::string(kMaxTextBytes - 1, 'n');
  const std::string escaped = "\\x0a" + longest.substr(1);
  const Trace trace = Record([&] {
    const CallbackScope scope(TaskIdOf(longest + "cut"), Id(longest, 1));
    TraceSend(Id("/a\tb", 2));
  });
  EXPECT_THAT(Events(trace),
              ElementsAre("8 " + escaped + " 1 " + escaped,
                          "9 " + escaped + " 1 " + escaped, "0 /a\\x09b 2 -",
                          "10 " + escaped + " 1 end of " + escaped));
  EXPECT_THAT(Sends(trace), ElementsAre(GetParam() == "TEXT" ? ":" : ": ..."));
}

TEST_F(FlowTest, TheLastUseOfAChannelWinsAndScopesNest) {
  const Trace trace = Record([] {
    TraceUse(Id("/thread", 1));
    {
      const CallbackScope outer(TaskIdOf("outer"), Id("/a", 1));
      TraceUse(Id("/b", 1));
      TraceUse(Id("/a", 2));
      {
        const CallbackScope inner(TaskIdOf("inner"), Id("/c", 1));
        TraceUse(Id("/b", 2));
        SendOut();
        const WorkScope fresh(TaskIdOf("fresh"));
        SendOut();
        const CauseScope none((Causes()));
        SendOut();
      }
      SendOut();
    }
    SendOut();
  });
  EXPECT_THAT(Sends(trace),
              ElementsAre("inner: /c 7 1, /b 7 2,", "fresh:", ":",
                          "outer: /a 7 2, /b 7 1,", ": /thread 7 1,"));
}

TEST_F(FlowTest, SaysWhenItOmitsCauses) {
  const Trace trace = Record([] {
    for (int i = 0; i < kMaxCauses; ++i) {
      TraceUse(Id("/in" + std::to_string(i), i));
    }
    SendOut();
    TraceUse(Id("/one/more", 1));
    TraceUse(Id("/in0", 99));
    SendOut();
  });
  const EventFlow& full = trace.lines.at(0).flow;
  const EventFlow& over = trace.lines.at(1).flow;
  EXPECT_EQ(full.causes.size(), size_t{kMaxCauses});
  EXPECT_EQ(over.causes.size(), size_t{kMaxCauses});
  EXPECT_FALSE(full.omits_causes);
  EXPECT_TRUE(over.omits_causes);
  EXPECT_EQ(over.causes.front(), "/in0 7 99");
}

TEST_F(FlowTest, WorkBeginsWithItsCallbackOrElseWithTheLastUse) {
  const Trace trace = Record([] {
    SendOut();
    TraceUse(Id("/a", 1));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    TraceDispatch(Id("/a", 2));
    TraceUse(Id("/a", 2));
    SendOut();
    const CallbackScope scope(TaskIdOf("reader"), Id("/a", 3));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    TraceUse(Id("/b", 1));
    std::thread(WithCauses(SendOut)).join();
  });
  const std::vector<TraceLine>& lines = trace.lines;
  ASSERT_EQ(lines.size(), 7u);
  EXPECT_EQ(lines[0].flow.work_ns, 0u);
  // Stamps and durations come from two estimates of the counter's rate, which
  // are rough in so young a process.
  const auto longest = [&](size_t from, size_t to) {
    return 1.1 * static_cast<double>(lines[to].stamp - lines[from].stamp) + 10;
  };
  EXPECT_GT(lines[2].flow.work_ns, 0u);
  EXPECT_LE(lines[2].flow.work_ns, longest(1, 2));
  EXPECT_LE(lines[5].flow.work_ns, longest(4, 5));
  EXPECT_GE(lines[5].flow.work_ns, 1000000u);
}

TEST_F(FlowTest, AnotherThreadHasOnlyTheCausesThatItIsGiven) {
  const Trace trace = Record([] {
    std::function<void()> later;
    {
      const CallbackScope scope(TaskIdOf("reader"), Id("/a", 1));
      std::thread(SendOut).join();
      later = WithCauses([] {
        SendOut();
        TraceUse(Id("/private", 1));
      });
      TraceUse(Id("/too/late", 1));
    }
    std::thread([&] {
      later();
      later();
      SendOut();
    }).join();
  });
  EXPECT_THAT(Sends(trace),
              ElementsAre(":", "reader: /a 7 1,", "reader: /a 7 1,", ":"));
}

TEST_F(FlowTest, WithCausesPassesOnAnyArgumentsAndResult) {
  Record([] {
    const auto add = WithCauses(
        [sum = std::make_unique<int>(1)](std::unique_ptr<int> more) -> int& {
          return *sum += *more;
        });
    add(std::make_unique<int>(2)) = 10;
    EXPECT_EQ(add(std::make_unique<int>(5)), 15);
    const std::pair<int, int> pair(3, 4);
    EXPECT_EQ(WithCauses(&std::pair<int, int>::second)(pair), 4);
  });
}

// Stands for a coroutine. Its scope is on the heap, and each of its steps runs
// on the thread that resumes it.
struct Coroutine {
  void Resume(const std::function<void()>& step) {
    const ResumeScope resume(&causes);
    step();
  }
  void BeginCallback(const std::string& channel) {
    scope = std::make_unique<CallbackScope>(TaskIdOf("co"), Id(channel, 1));
  }

  CoroutineCauses causes;
  std::unique_ptr<CallbackScope> scope;
};

TEST_F(FlowTest, CausesFollowACoroutineFromThreadToThread) {
  const Trace trace = Record([] {
    TraceUse(Id("/thread", 1));
    Coroutine first;
    Coroutine second;
    first.Resume([&] {
      TraceUse(Id("/outside", 1));
      first.BeginCallback("/first");
    });
    second.Resume([&] { second.BeginCallback("/second"); });
    SendOut();
    std::thread([&] {
      first.Resume([&] {
        SendOut();
        first.scope.reset();
        SendOut();
      });
      SendOut();
    }).join();
    second.Resume([&] {
      SendOut();
      second.scope.reset();
    });
  });
  EXPECT_THAT(Sends(trace),
              ElementsAre(": /thread 7 1,", "co: /first 7 1,",
                          ": /outside 7 1,", ":", "co: /second 7 1,"));
}

TEST_F(FlowTest, ACoroutineKeepsWhatItGathersWhenTracingComesOn) {
  Configure("format: COMPACT");
  const Trace trace = Record([] {
    Coroutine coroutine;
    coroutine.Resume([&] {
      Cache()->SetRecording(true);
      coroutine.BeginCallback("/a");
    });
    SendOut();
    coroutine.Resume(SendOut);
    Cache()->SetRecording(false);
    coroutine.Resume([&] { coroutine.scope.reset(); });
    Cache()->SetRecording(true);
    coroutine.Resume(SendOut);
    SendOut();
  });
  EXPECT_THAT(Sends(trace), ElementsAre(":", "co: /a 7 1,", ":", ":"));
}

TEST_F(FlowTest, APauseLeavesNoStaleCause) {
  const Trace trace = Record([] {
    TraceUse(Id("/a", 1));
    const Causes before = Causes::Current();
    Cache()->SetRecording(false);
    TraceUse(Id("/a", 2));
    {
      const CallbackScope unseen(TaskIdOf("reader"), Id("/b", 1));
      Cache()->SetRecording(true);
      SendOut();
      TraceUse(Id("/c", 1));
      SendOut();
    }
    SendOut();
    const CauseScope stale(before);
    SendOut();
  });
  EXPECT_THAT(Sends(trace), ElementsAre(":", ": /c 7 1,", ":", ":"));
  EXPECT_EQ(trace.lines.size(), 4u);
}

struct Message : std::enable_shared_from_this<Message> {};

TEST_F(FlowTest, APointerCarriesAnIdAndItsMessageLivesAsLongAsBefore) {
  const Trace trace = Record([] {
    auto original = std::make_shared<Message>();
    const std::weak_ptr<Message> message = original;
    auto first = WithId(original, Id("/a", 1));
    std::shared_ptr<const void> second = WithId(first, Id("/b", 2));
    EXPECT_EQ(IdOf(original), nullptr);
    EXPECT_EQ(IdOf(first)->seq, 1u);
    EXPECT_EQ(second, original);
    EXPECT_EQ(IdOf(first->shared_from_this()), nullptr);
    EXPECT_EQ(IdOf(WithId(std::shared_ptr<Message>(), Id("/a", 3))), nullptr);
    TraceUseOf(original);
    TraceUseOf(second);
    SendOut();

    const std::weak_ptr<Message> weak_first = first;
    const std::weak_ptr<const void> weak_second = second;
    original.reset();
    first.reset();
    EXPECT_TRUE(weak_first.expired());
    EXPECT_FALSE(message.expired());
    second.reset();
    EXPECT_TRUE(message.expired());
  });
  EXPECT_THAT(Sends(trace), ElementsAre(": /b 7 2,"));
}

// Makes every call of perf_flow.h, and returns how often they allocated.
size_t AllocationsOfEveryCall() {
  const std::string name(100, 'n');  // A copy of it would allocate.
  const MessageId id = Id(name, 1);
  const uint64_t task = TaskIdOf(name);
  const auto message = std::make_shared<Message>();
  CoroutineCauses coroutine;
  const size_t before = AllocationCount();
  {
    const ResumeScope resume(&coroutine);
    const WorkScope work(task);
    TraceDispatch(id);
    const CallbackScope callback(task, id);
    TraceUse(id);
    TraceUseOf(WithId(message, id));
    const CauseScope inherited(Causes::Current());
    WithCauses([&] { TraceSend(id); })();
  }
  return AllocationCount() - before;
}

TEST_F(FlowTest, WhileOffNothingIsAllocatedAndWhileOnOnlyAnId) {
  Configure("format: COMPACT");
  const Trace trace = Record([] {
    EXPECT_FALSE(IsTracingFlow());
    EXPECT_EQ(AllocationsOfEveryCall(), 0u);
    Cache()->SetRecording(true);
    AllocationsOfEveryCall();  // It interns the names.
    EXPECT_EQ(AllocationsOfEveryCall(), 1u);
    Cache()->SetRecording(false);
    EXPECT_EQ(AllocationsOfEveryCall(), 0u);
  });
  EXPECT_EQ(trace.lines.size(), 10u);
}

TEST_F(FlowTest, PassingCausesOnOpensNoTrace) {
  const Trace trace = Record([] {
    CoroutineCauses coroutine;
    const ResumeScope resume(&coroutine);
    const WorkScope work(0);
    WithCauses([] {})();
  });
  EXPECT_TRUE(trace.parts.empty());
}

TEST_F(FlowTest, FlowIsATransportEvent) {
  Configure("enable: true type: SCHED format: COMPACT");
  EXPECT_TRUE(Record(HandleOneMessage).lines.empty());
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
