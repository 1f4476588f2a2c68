// Tests programs that crash, fork or exec while they record.

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include "gtest/gtest.h"

#include "cyber/event/perf_span.h"
#include "cyber/event/recovery.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using test_support::Eventually;
using test_support::ReadFile;
using test_support::WaitForExit;
using test_support::WaitOrKill;

using CrashTest = ProgramTest;
using ForkTest = ProgramTest;

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
constexpr bool kChildMayRecord = false;
#else
constexpr bool kChildMayRecord = true;
#endif
constexpr char kWhyChildMayNotRecord[] =
    "In the child of a threaded parent, TSan cannot start a thread, and GCC's "
    "ASan may find its allocator locked.";

// Returns whether the main thread is blocked, for example on a mutex.
bool IsMainThreadBlocked() {
  return Contains(ReadFile("/proc/self/status"), "\nState:\tS");
}

TEST_F(CrashTest, AFileSizeLimitRaisesNoSignal) {
  ASSERT_EQ(Run([] {
              const rlimit limit = {10000, 10000};
              setrlimit(RLIMIT_FSIZE, &limit);
              SendRange(0, 1000);
              EXPECT_FALSE(Cache()->Counters().crash_safe);
            }),
            0);
  const Trace trace(dir());
  EXPECT_EQ(trace.seqs, CountTo(trace.written));
  EXPECT_EQ(trace.written + trace.dropped, 1000u);
  EXPECT_EQ(CountLines(Stderr()), 2u) << Stderr();
  EXPECT_TRUE(Contains(Stderr(), "File too large; recording into ordinary"));
  EXPECT_TRUE(Contains(Stderr(), ".data: File too large"));
}

TEST_F(CrashTest, ACrashLosesNothing) {
  uint64_t events = 0;
  for (const int signal : {SIGKILL, SIGSEGV, SIGABRT}) {
    const uint64_t before = WallNs();
    const std::string name = "/first/used/before/" + std::to_string(signal);
    const int status = Run([&] {
      const ScopedLimit no_core(RLIMIT_CORE, 0);
      std::signal(signal, SIG_DFL);  // Remove a sanitizer's handler.
      SendRange(events, events + 100);
      Cache()->Flush();
      SendRange(events + 100, events + 999);
      Send(events + 999, name);
      raise(signal);
    });
    const uint64_t after = WallNs();
    events += 1000;
    ASSERT_EQ(WTERMSIG(status), signal);
    ASSERT_EQ(Recover(dir()).size(), 1u);
    const Trace trace(dir());
    EXPECT_TRUE(trace.IsComplete());
    ASSERT_EQ(trace.seqs, CountTo(events));
    EXPECT_EQ(trace.lines.back().name, name);
    EXPECT_LT(before, trace.lines.back().stamp);
    EXPECT_LT(trace.lines.back().stamp, after);
  }
}

TEST_F(CrashTest, PausesSurviveACrash) {
  Run([] {
    Send(0);
    Cache()->SetRecording(false);
    Cache()->Flush();
    Cache()->SetRecording(true);
    Send(1);
    Cache()->SetRecording(false);
    raise(SIGKILL);
  });
  ASSERT_EQ(Recover(dir()).size(), 1u);
  const Trace trace(dir());
  ASSERT_EQ(trace.seqs, CountTo(2));
  const TracePart& part = trace.parts[0];
  ASSERT_EQ(part.meta.pauses_size(), 2);
  EXPECT_TRUE(part.meta.pauses(0).has_end_ns());
  EXPECT_LE(trace.lines[1].stamp, part.meta.pauses(1).begin_ns());
  EXPECT_LE(part.meta.pauses(1).begin_ns(), part.closing);
  EXPECT_FALSE(part.meta.pauses(1).has_end_ns());
  EXPECT_EQ(part.meta.machine_id(),
            Split(ReadFile("/proc/sys/kernel/random/boot_id"), '\n')[0]);
}

TEST_F(ForkTest, AChildHasATraceOfItsOwnFromItsFirstEvent) {
  if (!kChildMayRecord) {
    GTEST_SKIP() << kWhyChildMayNotRecord;
  }
  const Trace trace = Record([] {
    SendRange(0, 100, "/parent");
    EXPECT_EQ(
        WaitForExit(SpawnChecked([] { EXPECT_EQ(Cache()->PerfFile(), ""); })),
        0);
    EXPECT_EQ(WaitForExit(SpawnChecked([] { SendRange(200, 300, "/child"); })),
              0);
    SendRange(100, 200, "/parent");
  });
  ASSERT_EQ(trace.parts.size(), 2u);
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(300));
  EXPECT_EQ(trace.parts[0].lines.size(), 200u);
  EXPECT_NE(trace.parts[0].meta.pid(), trace.parts[1].meta.pid());
}

TEST_F(ForkTest, AChildDoesNotUseItsParentsNames) {
  if (!kChildMayRecord) {
    GTEST_SKIP() << kWhyChildMayNotRecord;
  }
  const Trace trace = Record([] {
    SendRange(0, 2, "/shared");
    EXPECT_EQ(WaitForExit(SpawnChecked([] {
                SendRange(2, 4, "/child");
                SendRange(4, 6, "/shared");
              })),
              0);
  });
  ASSERT_EQ(trace.seqs, CountTo(6));
  for (const TraceLine& line : trace.parts.at(1).lines) {
    EXPECT_EQ(line.name, line.seq < 4 ? "/child" : "/shared");
  }
}

TEST_F(ForkTest, AChildsPausesAreItsOwn) {
  if (!kChildMayRecord) {
    GTEST_SKIP() << kWhyChildMayNotRecord;
  }
  const Trace trace = Record([] {
    Send(0);
    // This child pauses before it has a trace, and so never gets one.
    EXPECT_EQ(WaitForExit(SpawnChecked([] { Cache()->SetRecording(false); })),
              0);
    EXPECT_EQ(WaitForExit(SpawnChecked([] {
                Send(1);
                Cache()->SetRecording(false);
              })),
              0);
    Cache()->SetRecording(false);
    EXPECT_EQ(WaitForExit(SpawnChecked([] {
                Send(9);
                Cache()->SetRecording(true);
                Send(2);
              })),
              0);
  });
  EXPECT_EQ(trace.seqs, CountTo(3));
  ASSERT_EQ(trace.parts.size(), 3u);
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(trace.parts[i].meta.pauses_size(), 1);
    EXPECT_FALSE(trace.parts[i].meta.pauses(0).has_end_ns());
  }
  EXPECT_EQ(trace.parts[2].meta.pauses_size(), 0);
}

TEST_F(ForkTest, AChildForkedWhileTheCacheIsBeingMadeRecords) {
  if (!kChildMayRecord) {
    GTEST_SKIP() << kWhyChildMayNotRecord;
  }
  const Trace trace = Record([] {
    // The config is a pipe, so the thread that creates the cache blocks in
    // reading it until the other end is closed.
    const std::string config =
        std::getenv("CYBER_PATH") + std::string("/conf/cyber.pb.conf");
    std::remove(config.c_str());
    ASSERT_EQ(mkfifo(config.c_str(), 0600), 0);
    setenv("CYBER_PERF", "all", 1);
    std::thread maker([] { Send(0); });
    // This returns once `maker` has opened the pipe, and so is creating the
    // cache.
    File pipe(config, O_WRONLY);
    std::atomic<bool> is_forking{false};
    std::thread closer([&] {
      // The main thread next blocks either inside fork(), or afterwards as it
      // waits for the child. Either way the fork began during the creation.
      EXPECT_TRUE(
          Eventually([&] { return is_forking && IsMainThreadBlocked(); }));
      pipe = File();
    });
    is_forking = true;
    // Spawn() would flush all streams first. That waits for the one that
    // `maker` is reading, and so would delay the fork until the cache exists.
    const pid_t child = fork();
    if (child == 0) {
      Send(1);
      std::exit(0);
    }
    ASSERT_GT(child, 0);
    EXPECT_EQ(WaitOrKill(child, std::chrono::seconds(20)), 0);
    closer.join();
    maker.join();
  });
  EXPECT_EQ(trace.seqs, CountTo(2));
}

TEST_F(ForkTest, AChildForkedWhileANameIsBeingRegisteredHasSpans) {
  if (!kChildMayRecord) {
    GTEST_SKIP() << kWhyChildMayNotRecord;
  }
  Configure("enable: false");
  Record([] {
    std::atomic<bool> is_done{false};
    std::thread registrar([&] {
      // With a name this long, the thread nearly always holds the lock.
      const std::string name(100000, 'n');
      while (!is_done) {
        TaskIdOf(name);
        std::this_thread::yield();
      }
    });
    for (int i = 0; i < 50 && !HasFailure(); ++i) {
      const pid_t child = test_support::Spawn([] {
        CYBER_PERF_SPAN("child");
        _exit(0);
      });
      EXPECT_EQ(WaitOrKill(child, std::chrono::seconds(20)), 0);
    }
    is_done = true;
    registrar.join();
  });
}

TEST_F(ForkTest, AChildThatLivesOnDoesNotHideItsParentsDeath) {
  int life[2];
  ASSERT_EQ(pipe(life), 0);
  Run([&] {
    SendRange(0, 100);
    SpawnChecked([&] {
      close(life[1]);
      kill(getppid(), SIGKILL);
      char byte;
      _exit(read(life[0], &byte, 1));
    });
    pause();
  });
  EXPECT_EQ(Recover(dir()).size(), 1u);
  EXPECT_EQ(Trace(dir()).seqs, CountTo(100));
  close(life[0]);
  close(life[1]);
}

TEST_F(ForkTest, NothingLeaksAcrossExecAndItsEventsCanBeRecovered) {
  ASSERT_EQ(Run([] {
              SendRange(0, 100);
              execlp("sh", "sh", "-c", "ls -l /proc/$$/fd/ >&2", nullptr);
            }),
            0);
  EXPECT_TRUE(Contains(Stderr(), "/stderr"));
  EXPECT_FALSE(Contains(Stderr(), dir())) << Stderr();
  EXPECT_FALSE(Contains(Stderr(), kSharedMemoryDirectory)) << Stderr();
  EXPECT_EQ(Recover(dir()).size(), 1u);
  EXPECT_EQ(Trace(dir()).seqs, CountTo(100));
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
