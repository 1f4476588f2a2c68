// Programs that die, fork and exec while they record.

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "gtest/gtest.h"

#include "cyber/event/recovery.h"
#include "cyber/event/testing/program_fixture.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

using CrashTest = ProgramTest;
using ForkTest = ProgramTest;

// In the child of a threaded parent, TSan cannot start a thread, and GCC's ASan
// may find its allocator locked for ever.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
constexpr bool kChildMayRecord = false;
#else
constexpr bool kChildMayRecord = true;
#endif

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
      std::signal(signal, SIG_DFL);  // A sanitizer has a handler.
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

TEST_F(CrashTest, ACrashLoopCleansUpAfterItself) {
  for (uint64_t run = 0; run < 5; ++run) {
    Run([&] {
      SendRange(run * 100, run * 100 + 100);
      EXPECT_TRUE(Eventually([this] { return Pools() == 1; }));
      raise(SIGKILL);
    });
    EXPECT_EQ(Pools(), 1u);
  }
  const Trace trace = Record([] { Send(500); });
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(501));
}

TEST_F(ForkTest, AChildHasATraceOfItsOwnFromItsFirstEvent) {
  if (!kChildMayRecord) {
    GTEST_SKIP();
  }
  const Trace trace = Record([] {
    SendRange(0, 100, "/parent");
    EXPECT_EQ(WaitFor(Spawn([] { EXPECT_EQ(Cache()->PerfFile(), ""); })), 0);
    EXPECT_EQ(WaitFor(Spawn([] { SendRange(200, 300, "/child"); })), 0);
    SendRange(100, 200, "/parent");
  });
  ASSERT_EQ(trace.parts.size(), 2u);
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(300));
  EXPECT_EQ(trace.parts[0].lines.size(), 200u);
  EXPECT_NE(trace.parts[0].meta.pid(), trace.parts[1].meta.pid());
}

TEST_F(ForkTest, AChildForkedWhileTheCacheIsBeingMadeRecords) {
  if (!kChildMayRecord) {
    GTEST_SKIP();
  }
  const Trace trace = Record([] {
    // The config is a pipe, so its reader stays half-way until it is closed.
    const std::string config =
        std::getenv("CYBER_PATH") + std::string("/conf/cyber.pb.conf");
    std::remove(config.c_str());
    ASSERT_EQ(mkfifo(config.c_str(), 0600), 0);
    setenv("CYBER_PERF", "all", 1);
    std::thread maker([] { Send(0); });
    File pipe(config, O_WRONLY);
    std::thread closer([&] {
      usleep(20000);
      pipe = File();
    });
    EXPECT_EQ(WaitFor(Spawn([] { Send(1); })), 0);
    closer.join();
    maker.join();
  });
  EXPECT_EQ(trace.seqs, CountTo(2));
}

TEST_F(ForkTest, AChildThatLivesOnDoesNotHideItsParentsDeath) {
  int life[2];
  ASSERT_EQ(pipe(life), 0);
  Run([&] {
    SendRange(0, 100);
    Spawn([&] {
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
