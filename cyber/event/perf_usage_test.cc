// Tests the measuring of time in whole programs, on the real kernel. A figure
// is held to what the program reads itself, so a busy machine changes no
// verdict.

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/perf_flow.h"
#include "cyber/event/perf_span.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/testing/eventually.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::this_thread::sleep_for;

constexpr int64_t kUs = 1000;
constexpr int64_t kMs = 1000 * kUs;
constexpr int kStormProcessor = 1;
constexpr char kSchedstat[] = "/proc/thread-self/schedstat";

int64_t Now(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 * kMs + now.tv_nsec;
}

void Compute(int64_t ns) {
  const int64_t end_ns = Now(CLOCK_THREAD_CPUTIME_ID) + ns;
  while (Now(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
  }
}

bool HasSchedstat() { return access(kSchedstat, R_OK) == 0; }

MessageId Id(const std::string& channel) {
  return {common::GlobalData::RegisterChannel(channel), 7, 1};
}

void RunTask(const std::string& task, const std::function<void()>& work) {
  const uint64_t id = TaskIdOf(task);
  TraceSwapIn(id, 0);
  work();
  TraceSwapOut(id, 0, TaskState::DATA_WAIT);
}

// Returns the measurements of the events of a task or a channel.
std::vector<EventFlow> Measured(const Trace& trace, const std::string& name) {
  std::vector<EventFlow> flows;
  for (const TraceLine& line : trace.lines) {
    if (line.name == name && line.flow.has_usage) {
      flows.push_back(line.flow);
    }
  }
  return flows;
}

// A hypervisor's interrupts can count as CPU time, so only the lower bound is
// tight. Work that must not be counted is far longer than the slack.
void ExpectCpu(const ThreadUsage& usage, int64_t ns) {
  EXPECT_GE(usage.cpu_ns, ns * 0.95);
  EXPECT_LE(usage.cpu_ns, ns + 15.0 * kMs);
}

// Shares the calling thread's CPU with a thread that never waits.
class Hog {
 public:
  Hog() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    EXPECT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    thread_ = std::thread([this] {
      while (!is_done_) {
      }
    });
  }
  ~Hog() {
    is_done_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> is_done_{false};
  std::thread thread_;
};

class UsageTest : public ProgramTest {
 protected:
  UsageTest() { Configure("enable: true format: COMPACT"); }

  // Runs `work` many times, each after `before`, and holds each part of the run
  // to within 5% of the run's length.
  void ExpectAccurate(const std::function<void()>& before,
                      const std::function<void()>& work, bool has_hog = false);

  // The share of the runs that must be that accurate.
  size_t accurate_percent_ = 75;
};

// What the kernel has counted for the calling thread.
struct Counted {
  static Counted Read(const File& schedstat) {
    char line[80] = {};
    int64_t run_queue_ns = 0;
    if (pread(schedstat.fd(), line, sizeof(line) - 1, 0) > 0) {
      run_queue_ns = std::stoll(Split(line, ' ').at(1));
    }
    return {Now(CLOCK_THREAD_CPUTIME_ID), run_queue_ns};
  }

  int64_t cpu_ns;
  int64_t run_queue_ns;
};

// The truth lies between what was counted inside a run and around it.
double Miss(uint64_t figure, int64_t inside, int64_t around) {
  const auto value = static_cast<int64_t>(figure);
  return static_cast<double>(
      std::max<int64_t>({inside - value, value - around, 0}));
}

void UsageTest::ExpectAccurate(const std::function<void()>& before,
                               const std::function<void()>& work,
                               bool has_hog) {
  constexpr size_t kRuns = 50;
  Record([&] {
    const uint64_t task = TaskIdOf("run");
    RunTask("first", [] {});
    const File schedstat(kSchedstat, O_RDONLY);
    std::vector<std::vector<Counted>> counts(kRuns, std::vector<Counted>(4));
    {
      const std::unique_ptr<Hog> hog(has_hog ? new Hog() : nullptr);
      for (std::vector<Counted>& counted : counts) {
        before();
        counted[0] = Counted::Read(schedstat);
        TraceSwapIn(task, 0);
        counted[1] = Counted::Read(schedstat);
        work();
        counted[2] = Counted::Read(schedstat);
        TraceSwapOut(task, 0, TaskState::DATA_WAIT);
        counted[3] = Counted::Read(schedstat);
      }
    }
    Cache()->Shutdown();

    std::vector<double> errors;
    size_t undivided = 0;
    uint64_t began_ns = 0;
    for (const TraceLine& line : Trace(dir()).lines) {
      if (line.name != "run" || line.seq == kStormProcessor) {
        continue;
      }
      if (!line.flow.has_usage) {
        began_ns = line.stamp;
      } else {
        const std::vector<Counted>& c = counts.at(errors.size());
        const ThreadUsage& usage = line.flow.usage;
        double error = Miss(usage.cpu_ns, c[2].cpu_ns - c[1].cpu_ns,
                            c[3].cpu_ns - c[0].cpu_ns);
        if (HasSchedstat()) {
          error = std::max(error, Miss(usage.preempted_ns,
                                       c[2].run_queue_ns - c[1].run_queue_ns,
                                       c[3].run_queue_ns - c[0].run_queue_ns));
        }
        undivided += usage.is_undivided;
        errors.push_back(error / static_cast<double>(line.stamp - began_ns));
      }
    }
    ASSERT_EQ(errors.size(), kRuns);
    EXPECT_TRUE(undivided == 0 || !HasSchedstat());
    std::sort(errors.begin(), errors.end());
    std::printf("Error: median %.2f%%, p90 %.2f%%, max %.2f%%; %zu undivided\n",
                100 * errors[kRuns / 2], 100 * errors[kRuns * 9 / 10 - 1],
                100 * errors.back(), undivided);
    // What a hypervisor takes is preempted time that schedstat does not have.
    EXPECT_LE(errors[kRuns * accurate_percent_ / 100], 0.05);
  });
}

void Rest() { sleep_for(microseconds(1500)); }

void Nap() { sleep_for(microseconds(1)); }

void ComputeAndSleep() {
  Compute(500 * kUs);
  sleep_for(microseconds(500));
}

// Makes short runs of a task for 5 ms, with `between` after each.
std::function<void()> Storm(const std::string& name,
                            const std::function<void()>& between) {
  return [=] {
    const uint64_t task = TaskIdOf(name);
    const int64_t end_ns = Now(CLOCK_MONOTONIC) + 5 * kMs;
    for (int64_t now_ns = 0; (now_ns = Now(CLOCK_MONOTONIC)) < end_ns;) {
      TraceSwapIn(task, kStormProcessor);
      while (Now(CLOCK_MONOTONIC) < now_ns + 5 * kUs) {
      }
      TraceSwapOut(task, kStormProcessor, TaskState::DATA_WAIT);
      between();
    }
  };
}

TEST_F(UsageTest, IsAccurateForComputing) {
  ExpectAccurate(Rest, [] { Compute(kMs); });
}

TEST_F(UsageTest, IsAccurateForSleeping) {
  ExpectAccurate(Rest, ComputeAndSleep);
}

TEST_F(UsageTest, IsAccurateBesideAHog) {
  ExpectAccurate([] {},
                 [] {
                   Compute(3 * kMs);
                   sleep_for(milliseconds(1));
                 },
                 true);
}

TEST_F(UsageTest, IsAccurateAfterShortRuns) {
  ExpectAccurate(Storm("short", [] {}), ComputeAndSleep);
}

TEST_F(UsageTest, IsAccurateAfterShortRunsAndShortSleeps) {
  ExpectAccurate(Storm("short", Nap), ComputeAndSleep);
}

// In these two, nothing foretells the long run.
TEST_F(UsageTest, IsAccurateAfterItsOwnShortRuns) {
  ExpectAccurate(Storm("run", [] {}), ComputeAndSleep);
}

TEST_F(UsageTest, IsAccurateAfterItsOwnShortRunsAndShortSleeps) {
  accurate_percent_ = 50;  // A busy machine makes the sleeps hard to guess.
  ExpectAccurate(Storm("run", Nap), ComputeAndSleep);
}

TEST_F(UsageTest, IsAccurateAroundShortSpans) {
  ExpectAccurate(Rest, [] {
    for (int i = 0; i < 20; ++i) {
      CYBER_PERF_SPAN("short");
      Nap();
    }
  });
}

TEST_F(UsageTest, NamesTheThreadTheCpuAndTheMajorFaults) {
  Record([&] {
    // The file's page is on no disk and in no cache, but it takes a major fault
    // on most file systems.
    const File file("page", O_RDWR | O_CREAT);
    ASSERT_TRUE(file.Truncate(4096));
    void* const page = mmap(nullptr, 4096, PROT_READ, MAP_SHARED, file.fd(), 0);
    ASSERT_NE(page, MAP_FAILED);
    RunTask("first", [] {});
    const Hog pinned;
    Rest();
    rusage before = {};
    rusage after = {};
    RunTask("run", [&] {
      getrusage(RUSAGE_THREAD, &before);
      EXPECT_EQ(*static_cast<volatile char*>(page), 0);
      getrusage(RUSAGE_THREAD, &after);
      Compute(kMs);
    });
    Cache()->Shutdown();
    const ThreadUsage usage = Measured(Trace(dir()), "run").at(0).usage;
    EXPECT_GE(usage.major_faults, after.ru_majflt - before.ru_majflt);
    std::printf("Major faults: %u\n", usage.major_faults);
    EXPECT_EQ(usage.thread, static_cast<uint32_t>(getpid()));
    EXPECT_EQ(usage.first_cpu, sched_getcpu());
    EXPECT_EQ(usage.last_cpu, sched_getcpu());
  });
}

TEST_F(UsageTest, FollowsACoroutineWithSchedulerEventsAlone) {
  Configure("enable: true format: COMPACT type: SCHED");
  const Trace trace = Record([] {
    Cache();
    CoroutineCauses coroutine;
    std::unique_ptr<PerfSpan> span;
    {
      const ResumeScope resumed(&coroutine);
      span = std::make_unique<PerfSpan>(TaskIdOf("span"));
      Compute(2 * kMs);
    }
    std::thread([&] {
      RunTask("other", [] { Compute(30 * kMs); });
      const ResumeScope resumed(&coroutine);
      Compute(3 * kMs);
      span.reset();
    }).join();
  });
  const ThreadUsage usage = Measured(trace, "span").at(0).usage;
  ExpectCpu(usage, 5 * kMs);
  EXPECT_EQ(usage.thread, Measured(trace, "other").at(0).usage.thread);
  EXPECT_GE(trace.lines.back().stamp - trace.lines.front().stamp,
            usage.cpu_ns + usage.preempted_ns + 29 * kMs);
}

TEST_F(UsageTest, DoesNotMeasureASpanThatChangesThreadsUnseen) {
  const Trace trace = Record([] {
    auto span = std::make_unique<PerfSpan>(TaskIdOf("span"));
    std::thread([&] {
      RunTask("other", [] {});
      span.reset();
    }).join();
  });
  EXPECT_EQ(trace.lines.size(), 4u);
  EXPECT_TRUE(Measured(trace, "span").empty());
}

TEST_F(UsageTest, DoesNotJoinTheSwapsOfTwoRunsAcrossAPause) {
  const Trace trace = Record([] {
    RunTask("run", [] { Cache()->SetRecording(false); });
    RunTask("run", [] { Cache()->SetRecording(true); });
    RunTask("run", [] {});
  });
  EXPECT_EQ(trace.lines.size(), 4u);
  EXPECT_EQ(Measured(trace, "run").size(), 1u);
}

TEST_F(UsageTest, MeasuresCallbacksSendsAndHandovers) {
  const Trace trace = Record([] {
    TraceSend(Id("/no_work"));
    Causes causes;
    {
      const CallbackScope callback(TaskIdOf("reader"), Id("/in"));
      Compute(20 * kMs);
      TraceSend(Id("/direct"));
      causes = Causes::Current();
      Compute(30 * kMs);
    }
    std::thread([&] {
      const CauseScope scope(causes);
      Compute(2 * kMs);
      causes = Causes::Current();
    }).join();
    sleep_for(milliseconds(5));
    std::thread(WithCauses([&] {
      const CauseScope scope(causes);
      Compute(3 * kMs);
      TraceSend(Id("/handed"));
    })).join();
    TraceUse(Id("/in"));
    Compute(kMs);
    TraceSend(Id("/used"));
  });
  EXPECT_TRUE(Measured(trace, "/no_work").empty());
  ExpectCpu(Measured(trace, "/in").at(0).usage, 50 * kMs);
  ExpectCpu(Measured(trace, "/used").at(0).usage, kMs);
  const EventFlow direct = Measured(trace, "/direct").at(0);
  ExpectCpu(direct.usage, 20 * kMs);
  EXPECT_FALSE(direct.has_handover);
  EXPECT_EQ(direct.usage.ready_ns, 0u) << "its callback has that";

  const EventFlow handed = Measured(trace, "/handed").at(0);
  ASSERT_TRUE(handed.has_handover);
  ExpectCpu(handed.usage, 3 * kMs);
  ExpectCpu(handed.handover.earlier, 22 * kMs);
  EXPECT_NE(handed.usage.thread, direct.usage.thread);
  EXPECT_GE(handed.handover.waited_ns, 34.0 * kMs);
  EXPECT_GE(handed.handover.taken_ns, 2.9 * kMs);
  EXPECT_GE(handed.work_ns,
            handed.handover.taken_ns + handed.handover.waited_ns + 21 * kMs);
}

TEST_F(UsageTest, SaysWhatAThreadWasBlockedOn) {
  if (access("/proc/self/syscall", R_OK) != 0) {
    GTEST_SKIP() << "the kernel does not show system calls";
  }
  const Trace trace = Record([] {
    // The thread stays blocked until a whole pass of the IO thread has seen it.
    const auto block = [](const std::string& task, int system_call,
                          const std::function<void()>& wait,
                          const std::function<void(pthread_t)>& wake) {
      std::atomic<int> id{0};
      std::thread thread([&] {
        RunTask(task, [&] {
          id = static_cast<int>(syscall(SYS_gettid));
          wait();
        });
      });
      EXPECT_TRUE(test_support::Eventually([&] {
        int seen = -1;
        std::ifstream("/proc/self/task/" + std::to_string(id) + "/syscall") >>
            seen;
        return seen == system_call;
      }));
      sleep_for(milliseconds(3));
      Cache()->Flush();
      wake(thread.native_handle());
      thread.join();
    };
    Cache();
    std::mutex mutex;
    mutex.lock();
    block(
        "lock", SYS_futex,
        [&] { const std::lock_guard<std::mutex> lock(mutex); },
        [&](pthread_t) { mutex.unlock(); });
    int ends[2];
    char byte = 0;
    ASSERT_EQ(pipe(ends), 0);
    block(
        "io", SYS_read, [&] { EXPECT_EQ(read(ends[0], &byte, 1), 0); },
        [&](pthread_t) { close(ends[1]); });
    std::signal(SIGUSR1, [](int) {});
    const timespec hour = {3600, 0};
    block(
        "sleep", SYS_clock_nanosleep,
        [&] { clock_nanosleep(CLOCK_MONOTONIC, 0, &hour, nullptr); },
        [](pthread_t thread) { pthread_kill(thread, SIGUSR1); });
  });
  const auto cause_of = [&](const std::string& task) {
    return static_cast<BlockedOn>(Measured(trace, task).at(0).usage.blocked_on);
  };
  EXPECT_EQ(cause_of("lock"), BlockedOn::LOCK);
  EXPECT_EQ(cause_of("io"), BlockedOn::IO);
  EXPECT_EQ(cause_of("sleep"), BlockedOn::SLEEP);
}

TEST_F(UsageTest, RecordsAStopBetweenTheEventsAroundIt) {
  if (!HasSchedstat()) {
    GTEST_SKIP() << "the kernel has no schedstat";
  }
  Record([&] {
    const pid_t child = SpawnChecked([] {
      RunTask("before", [] {});
      // The IO thread finds only the stops that fall in its sleep.
      while (Cache()->Flush() &&
             CompactFile(test_support::ReadFile(Cache()->PerfFile()))
                 .stops.empty()) {
        sleep_for(milliseconds(5));
        RunTask("stopped", [] { raise(SIGSTOP); });
      }
    });
    int status = 0;
    for (int i = 0; i < 20 && waitpid(child, &status, WUNTRACED) == child &&
                    WIFSTOPPED(status);
         ++i) {
      sleep_for(milliseconds(200));
      kill(child, i < 18 ? SIGCONT : SIGKILL);
    }
    ASSERT_EQ(status, 0);
  });
  const Trace trace(dir());
  EXPECT_TRUE(trace.IsComplete());
  const StopFields stop =
      CompactFile(test_support::ReadFile(trace.parts.at(0).path)).stops.at(0);
  EXPECT_LT(stop.min_ns, stop.max_ns);
  EXPECT_GE(stop.max_ns, 190.0 * kMs);
  for (const TraceLine& line : trace.lines) {
    EXPECT_FALSE(line.stamp > stop.stamp_ns - stop.min_ns &&
                 line.stamp < stop.stamp_ns);
  }
}

TEST_F(UsageTest, KeepsNoDescriptorOfAnEndedThreadOrOfAParent) {
  const auto count = [] {
    size_t schedstats = 0;
    for (const std::string& path : ListFiles("/proc/self/fd", "", "")) {
      char link[64] = {};
      schedstats += readlink(path.c_str(), link, sizeof(link) - 1) > 0 &&
                    Contains(link, "schedstat");
    }
    return schedstats;
  };
  Record([&] {
    RunTask("run", [] {});
    Cache()->Flush();
    const size_t before = count();
    std::thread([&] {
      RunTask("run", [] {});
      EXPECT_EQ(count(), before + HasSchedstat());
    }).join();
    EXPECT_EQ(count(), before);
    EXPECT_EQ(test_support::WaitForExit(
                  test_support::Spawn([&] { _exit(count() != 0); })),
              0);
  });
}

class SystemCallTest : public ProgramTest {
 protected:
  // Returns whether `record` makes a system call once it is warm. It may manage
  // memory, as sanitizers do, and read the monotonic clock, which is a system
  // call on some machines.
  bool MakesSystemCalls(const std::string& conf,
                        const std::function<void()>& record) {
    Configure("enable: true crash_safe: false " + conf);
    const int status = Run([&] {
      record();
      const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
      std::vector<sock_filter> filter = {
          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
      for (const uint32_t call :
           {SYS_exit_group, SYS_mmap, SYS_munmap, SYS_madvise}) {
        filter.insert(filter.end(),
                      {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), allow});
      }
      filter.insert(
          filter.end(),
          {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 0, 3),
           BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CLOCK_MONOTONIC, 0, 1), allow,
           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)});
      const sock_fprog program = {static_cast<uint16_t>(filter.size()),
                                  filter.data()};
      prctl(PR_SET_DUMPABLE, 0);  // It leaves no core file.
      ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
      ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
      for (int i = 0; i < 20; ++i) {
        const int64_t end_ns = Now(CLOCK_MONOTONIC) + 100 * kUs;
        while (Now(CLOCK_MONOTONIC) < end_ns) {
        }
        record();
      }
      syscall(SYS_exit_group, 0);
    });
    EXPECT_TRUE(status == 0 || WTERMSIG(status) == SIGSYS) << status;
    return status != 0;
  }
};

void RecordPlainEvents() {
  static const uint64_t task = TaskIdOf("task");
  static const uint64_t channel = Id("/a").channel_id;
  Cache()->AddSchedEvent(SchedPerf::SWAP_IN, task, 0);
  Cache()->AddTransportEvent(TransPerf::TRANSMIT_BEGIN, channel, 1);
  Cache()->AddSchedEvent(SchedPerf::SWAP_OUT, task, 0);
}

void RecordAllThatIsMeasured() {
  static const uint64_t task = TaskIdOf("task");
  static const MessageId message = Id("/a");
  static CoroutineCauses coroutine;
  TraceSwapIn(task, 0);
  {
    const ResumeScope resumed(&coroutine);
    const CallbackScope callback(task, message);
    const PerfSpan span(task);
    const CauseScope handed(Causes::Current());
    TraceSend(message);
  }
  TraceSwapOut(task, 0, TaskState::DATA_WAIT);
}

TEST_F(SystemCallTest, OnlyMeasuringMakesAny) {
  EXPECT_TRUE(MakesSystemCalls("format: COMPACT", RecordAllThatIsMeasured));
  EXPECT_FALSE(MakesSystemCalls("format: COMPACT", RecordPlainEvents));
  EXPECT_FALSE(MakesSystemCalls("format: TEXT", RecordAllThatIsMeasured));
  EXPECT_FALSE(MakesSystemCalls("format: COMPACT measure_usage: false",
                                RecordAllThatIsMeasured));
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
