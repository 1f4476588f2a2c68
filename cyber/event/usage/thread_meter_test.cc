#include "cyber/event/usage/thread_meter.h"

#include <functional>
#include <random>

#include "gtest/gtest.h"

#include "cyber/event/testing/fake_thread.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr int64_t kUs = 1000;
constexpr int64_t kMs = 1000 * kUs;

struct MeteredThread {
  explicit MeteredThread(uint32_t id = 77) { Restart(id); }
  void Restart(uint32_t id = 77) {
    meter.Start(&kernel, &note, id, FakeThread::kNsPerTick);
  }

  StretchStart Begin(uint64_t task_id = 0) {
    StretchStart start;
    meter.Begin(task_id, kernel.Ticks(), &start);
    return start;
  }
  bool TryEnd(const StretchStart& start, StretchUsage* usage) {
    uint64_t ticks = kernel.Ticks();
    BriefUsage brief;
    if (!meter.TryEnd(start, ticks, &brief)) {
      return meter.End(start, &ticks, usage);
    }
    *usage = brief.Unpack();
    return true;
  }
  StretchUsage End(const StretchStart& start) {
    StretchUsage usage = {};
    EXPECT_TRUE(TryEnd(start, &usage));
    return usage;
  }
  StretchUsage Measure(const std::function<void()>& work) {
    const StretchStart start = Begin();
    work();
    return End(start);
  }
  void Resume(UsageAccount* account, const std::function<void()>& work) {
    meter.CrossToResume(kernel.Ticks());
    UsageAccount* const outer = meter.Resume(account);
    work();
    meter.CrossToSuspend(kernel.Ticks());
    meter.Suspend(outer);
  }

  FakeThread kernel;
  WaitNote note;
  ThreadMeter meter;
};

void ExpectParts(const StretchUsage& usage, int64_t cpu_ns,
                 int64_t preempted_ns, int64_t blocked_ns,
                 int64_t tolerance_ns = 15 * kUs) {
  const auto off_cpu_ns =
      static_cast<int64_t>(usage.preempted_ns + usage.blocked_ns);
  EXPECT_NEAR(static_cast<int64_t>(usage.ticks / 2) - off_cpu_ns, cpu_ns,
              tolerance_ns);
  EXPECT_NEAR(usage.preempted_ns, preempted_ns, tolerance_ns);
  EXPECT_NEAR(usage.blocked_ns, blocked_ns, tolerance_ns);
}

class ThreadMeterTest : public testing::Test, protected MeteredThread {};

TEST_F(ThreadMeterTest, DividesARun) {
  kernel.Sleep(50 * kMs, 7 * kMs);
  kernel.Fault();
  const StretchUsage usage = Measure([&] {
    kernel.Compute(1 * kMs);
    kernel.Preempt(2 * kMs);
    kernel.Fault();
    kernel.Sleep(4 * kMs, 8 * kMs);
    kernel.cpu = 3;
  });
  ExpectParts(usage, 1 * kMs, 10 * kMs, 4 * kMs);
  EXPECT_EQ(usage.ready_ns, uint64_t{7 * kMs});
  EXPECT_EQ(usage.major_faults, 1u);
  EXPECT_EQ(usage.thread, 77u);
  EXPECT_EQ(usage.first_cpu, 0);
  EXPECT_EQ(usage.last_cpu, 3);
  EXPECT_FALSE(usage.is_undivided);
}

TEST_F(ThreadMeterTest, CountsStolenTimeAsPreempted) {
  ExpectParts(Measure([&] { kernel.Steal(3 * kMs); }), 0, 3 * kMs, 0);
}

TEST_F(ThreadMeterTest, SeesAMajorFaultThatDoesNotBlock) {
  const StretchUsage usage = Measure([&] {
    kernel.Fault();
    kernel.Compute(kMs);
  });
  EXPECT_EQ(usage.major_faults, 1u);
}

TEST_F(ThreadMeterTest, CloseBoundariesShareAReadingAndTheWaitBeforeThem) {
  kernel.Sleep(5 * kMs, 2 * kMs);
  const StretchStart run = Begin();
  kernel.calls = 0;
  kernel.Compute(2 * kUs);
  const StretchStart callback = Begin();
  kernel.Compute(100 * kUs);
  EXPECT_EQ(End(callback).ready_ns, uint64_t{2 * kMs});
  kernel.Compute(2 * kUs);
  EXPECT_EQ(End(run).ready_ns, uint64_t{2 * kMs});
  EXPECT_EQ(kernel.calls, 1) << "only the CPU clock, and only once";
  EXPECT_EQ(Measure([] {}).ready_ns, 0u);
}

TEST_F(ThreadMeterTest, ALaterSpanDoesNotHaveTheWaitOfItsRun) {
  kernel.Sleep(5 * kMs, 2 * kMs);
  Measure([&] {
    kernel.Compute(kMs);
    EXPECT_EQ(Measure([] {}).ready_ns, 0u);
  });
}

TEST_F(ThreadMeterTest, APreemptionAfterARunIsTheWaitOfTheNext) {
  Measure([&] { kernel.Compute(kMs); });
  kernel.Preempt(3 * kMs);
  // A pool task that finds no job is resumed, but has no run.
  UsageAccount idle = {};
  Resume(&idle, [&] { kernel.Compute(20 * kUs); });
  EXPECT_EQ(Measure([] {}).ready_ns, uint64_t{3 * kMs});
}

TEST_F(ThreadMeterTest, APreemptionInAReadingLiesBeforeItsBoundary) {
  for (int call = 1; call <= 3; ++call) {
    SCOPED_TRACE(call);
    kernel.after_call = [&] {
      if (kernel.calls == call) {
        kernel.Preempt(4 * kMs);
      }
    };
    kernel.Sleep(20 * kMs);
    kernel.calls = 0;
    const StretchUsage usage = Measure([&] {
      kernel.Sleep(2 * kMs);
      kernel.calls = 0;
    });
    EXPECT_EQ(usage.ready_ns, uint64_t{4 * kMs});
    ExpectParts(usage, 0, 4 * kMs, 2 * kMs);
  }
}

TEST_F(ThreadMeterTest, SaysWhenTheKernelDoesNotDivide) {
  kernel.has_run_queue = false;
  Restart();
  StretchUsage usage = Measure([&] { kernel.Preempt(2 * kMs); });
  ExpectParts(usage, 0, 2 * kMs, 0);
  EXPECT_FALSE(usage.is_undivided);
  usage = Measure([&] { kernel.Sleep(2 * kMs, 3 * kMs); });
  ExpectParts(usage, 0, 0, 5 * kMs);
  EXPECT_TRUE(usage.is_undivided);
  EXPECT_FALSE(Measure([&] { kernel.Compute(kMs); }).is_undivided);

  kernel.has_counts = false;
  Restart();
  EXPECT_TRUE(Measure([&] { kernel.Preempt(2 * kMs); }).is_undivided);
}

TEST_F(ThreadMeterTest, DividesWithoutTheCountsOfSwitches) {
  kernel.has_counts = false;
  Restart();
  ExpectParts(Measure([&] { kernel.Sleep(2 * kMs, 3 * kMs); }), 0, 3 * kMs,
              2 * kMs);
}

TEST_F(ThreadMeterTest, MeasuresNothingWithoutTheCpuClock) {
  const StretchStart start = Begin();
  kernel.has_cpu_clock = false;
  kernel.Compute(kMs);
  StretchUsage usage;
  EXPECT_FALSE(TryEnd(start, &usage));
  EXPECT_FALSE(meter.is_running());
  Restart();
  EXPECT_FALSE(meter.is_running());
}

TEST_F(ThreadMeterTest, FollowsACoroutineToAnotherThread) {
  MeteredThread other(78);
  UsageAccount coroutine = {};
  StretchStart span;
  StretchStart run;
  meter.BeginRun(0, kernel.Ticks(), &run);
  Resume(&coroutine, [&] {
    span = Begin();
    kernel.Compute(1 * kMs);
    kernel.Preempt(2 * kMs);
  });
  kernel.Compute(5 * kMs);
  uint64_t ticks = kernel.Ticks();
  StretchUsage usage = {};
  EXPECT_TRUE(meter.EndRun(run, &ticks, &usage));
  ExpectParts(usage, 6 * kMs, 2 * kMs, 0);

  other.kernel.Preempt(100 * kMs);
  EXPECT_FALSE(other.TryEnd(span, &usage)) << "it has not been resumed there";
  other.Resume(&coroutine, [&] {
    other.kernel.Compute(3 * kMs);
    other.kernel.Sleep(7 * kMs);
    usage = other.End(span);
  });
  ExpectParts(usage, 4 * kMs, 2 * kMs, 7 * kMs);
  EXPECT_EQ(usage.thread, 78u);
}

TEST_F(ThreadMeterTest, ANoteNamesTheWaitOfItsOwnStretchOnly) {
  const auto sleep_and_be_seen = [&](BlockedOn cause) {
    kernel.Sleep(10 * kMs);
    note.Leave(note.interval(), cause);
  };
  const auto cause_of = [&](const std::function<void()>& work) {
    return static_cast<BlockedOn>(Measure(work).blocked_on);
  };
  uint64_t interval = 0;
  EXPECT_EQ(cause_of([&] {
              interval = note.interval();
              sleep_and_be_seen(BlockedOn::LOCK);
              Measure([&] { kernel.Sleep(kMs); });
            }),
            BlockedOn::LOCK);
  EXPECT_EQ(note.interval(), 0u) << "nobody looks at an idle thread";
  EXPECT_EQ(cause_of([&] {
              kernel.Sleep(kMs);
              note.Leave(interval, BlockedOn::LOCK);
            }),
            BlockedOn::UNKNOWN);
  EXPECT_EQ(cause_of([&] {
              sleep_and_be_seen(BlockedOn::LOCK);
              sleep_and_be_seen(BlockedOn::IO);
              sleep_and_be_seen(BlockedOn::IO);
            }),
            BlockedOn::UNKNOWN);
  EXPECT_EQ(cause_of([&] {
              sleep_and_be_seen(BlockedOn::SLEEP);
              Measure([&] { kernel.Sleep(50 * kMs); });
            }),
            BlockedOn::UNKNOWN)
      << "most of its blocked time was not seen";
}

// Runs of `run_ns`, of which `blocked_ns` are blocked, with sleeps between.
struct Storm {
  int64_t run_ns;
  int64_t blocked_ns;
  int64_t sleep_ns;
};

constexpr Storm kStorms[] = {{kUs, 0, 0},
                             {20 * kUs, 0, 0},
                             {200 * kUs, 0, 0},
                             {kUs, 0, 3 * kUs},
                             {5 * kUs, 0, 55 * kUs},
                             {100 * kUs, 0, 100 * kUs},
                             {70 * kUs, 60 * kUs, 0},
                             {70 * kUs, 60 * kUs, 60 * kUs}};

// Returns the share of its runs' time that the meter gave as off a CPU.
double RunStorm(const Storm& storm, int64_t length_ns, MeteredThread* thread) {
  FakeThread& kernel = thread->kernel;
  double total_ns = 1;
  double off_cpu_ns = 0;
  for (const int64_t end_ns = kernel.now_ns + length_ns;
       kernel.now_ns < end_ns;) {
    const StretchStart start = thread->Begin();
    kernel.Compute(storm.run_ns - storm.blocked_ns);
    if (storm.blocked_ns != 0) {
      kernel.Sleep(storm.blocked_ns);
    }
    const StretchUsage usage = thread->End(start);
    total_ns += static_cast<double>(usage.ticks) / 2;
    off_cpu_ns += static_cast<double>(usage.preempted_ns + usage.blocked_ns);
    if (storm.sleep_ns != 0) {
      kernel.Sleep(storm.sleep_ns * 3 / 4, storm.sleep_ns / 4);
    }
  }
  return off_cpu_ns / total_ns;
}

TEST(ThreadMeterStormTest, KeepsToItsBudgetAndGuessesShortRunsWell) {
  constexpr int64_t kLengthNs = 100 * kMs;
  for (const Storm& storm : kStorms) {
    SCOPED_TRACE(testing::Message() << storm.run_ns << ' ' << storm.sleep_ns);
    MeteredThread thread;
    EXPECT_NEAR(RunStorm(storm, kLengthNs, &thread),
                static_cast<double>(storm.blocked_ns) / storm.run_ns, 0.05);
    EXPECT_LT(thread.kernel.calls * thread.kernel.call_ns,
              kLengthNs * 6 / 1000);
  }
}

TEST(ThreadMeterStormTest, ALongRunAfterAStormIsAccurate) {
  std::mt19937 random(1);
  for (const Storm& storm : kStorms) {
    SCOPED_TRACE(testing::Message() << storm.run_ns << ' ' << storm.sleep_ns);
    MeteredThread thread;
    for (int i = 0; i < 10; ++i) {
      RunStorm(storm, 5 * kMs + random() % kMs, &thread);
      const StretchUsage usage = thread.Measure([&] {
        thread.kernel.Compute(400 * kUs);
        thread.kernel.Sleep(300 * kUs, 300 * kUs);
      });
      ExpectParts(usage, 400 * kUs, 300 * kUs, 300 * kUs, 50 * kUs);
    }
  }
}

TEST(ThreadMeterStormTest, AnUnusualGapAfterAStormStaysOutOfTheNextRun) {
  for (const Storm& storm : kStorms) {
    for (const bool sleeps : {false, true}) {
      SCOPED_TRACE(testing::Message() << storm.run_ns << ' ' << storm.sleep_ns);
      MeteredThread thread;
      FakeThread& kernel = thread.kernel;
      for (int i = 0; i < 10; ++i) {
        RunStorm(storm, 5 * kMs + i * 70 * kUs, &thread);
        sleeps ? kernel.Sleep(200 * kUs) : kernel.Compute(200 * kUs);
        const StretchUsage usage = thread.Measure([&] {
          kernel.Compute(500 * kUs);
          kernel.Sleep(500 * kUs);
        });
        ExpectParts(usage, 500 * kUs, 0, 500 * kUs, 50 * kUs);
      }
    }
  }
}

TEST_F(ThreadMeterTest, ShortSleepsAmongTinyRunsStayOutOfThem) {
  for (int i = 0; i < 500; ++i) {
    EXPECT_LT(RunStorm({kUs, 0, 0}, 30 * kUs, this), 0.05);
    kernel.Sleep(60 * kUs);
    if (i % 100 == 99) {
      ExpectParts(Measure([&] { kernel.Sleep(kMs); }), 0, 0, kMs, 50 * kUs);
    }
  }
}

TEST_F(ThreadMeterTest, PreemptionsInAStormStayOutOfTheNextRun) {
  std::mt19937 random(1);
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 4; ++j) {
      Measure([&] { kernel.Preempt(100 * kUs + random() % (400 * kUs)); });
      RunStorm({5 * kUs, 0, 0}, random() % (800 * kUs), this);
    }
    ExpectParts(Measure([&] { kernel.Sleep(500 * kUs, 500 * kUs); }), 0,
                500 * kUs, 500 * kUs, 50 * kUs);
  }
}

TEST_F(ThreadMeterTest, ATaskThatWasLongHasNoneOfTheErrorsOfAStorm) {
  constexpr uint64_t kTask = 5;
  std::mt19937 random(1);
  for (int i = 0; i < 50; ++i) {
    // The sleeps are all as long, so nothing shows that they divide unalike.
    for (int j = 100 + random() % 20; j > 0; --j) {
      Measure([&] { kernel.Compute(5 * kUs); });
      const int64_t ready_ns = j < 10 ? 50 * kUs : 0;
      kernel.Sleep(60 * kUs - ready_ns, ready_ns);
    }
    const StretchStart start = Begin(kTask);
    kernel.Sleep(kMs);
    const StretchUsage usage = End(start);
    End(Begin(kTask));  // A coroutine mostly has an empty run next.
    if (i > 0) {
      ExpectParts(usage, 0, 0, kMs);
    }
  }
}

TEST_F(ThreadMeterTest, ALongRunPaysForOnlyOneBeginning) {
  const StretchStart start = Begin(5);
  kernel.Compute(kMs);
  End(start);
  kernel.calls = 0;
  for (int i = 0; i < 5000; ++i) {
    const StretchStart next = Begin(5);
    kernel.Compute(20 * kUs);
    End(next);
  }
  EXPECT_LT(kernel.calls * kernel.call_ns, 100 * kMs * 6 / 1000);
}

TEST_F(ThreadMeterTest, SmallSurprisesLeaveTheReserveToALargeOne) {
  for (int i = 0; i < 20; ++i) {
    for (int j = 0; j < 200 + i; ++j) {
      RunStorm({5 * kUs, 0, 55 * kUs}, 200 * kUs, this);
      kernel.Sleep(100 * kUs);
    }
    kernel.Preempt(400 * kUs);
    ExpectParts(Measure([&] { kernel.Sleep(kMs); }), 0, 0, kMs, 50 * kUs);
  }
}

TEST_F(ThreadMeterTest, ALongRunAroundAStormIsAccurate) {
  RunStorm({kUs, 0, 0}, 20 * kMs, this);
  const StretchUsage usage = Measure([&] {
    RunStorm({kUs, 0, 0}, 900 * kUs, this);
    kernel.Preempt(100 * kUs);
  });
  ExpectParts(usage, 900 * kUs, 100 * kUs, 0);
}

TEST(ThreadMeterStormTest, AShortRunMadeLongByAPreemptionIsAccurate) {
  MeteredThread thread;
  RunStorm({5 * kUs, 0, 55 * kUs}, 20 * kMs, &thread);
  ExpectParts(thread.Measure([&] { thread.kernel.Preempt(kMs); }), 0, kMs, 0,
              50 * kUs);
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
