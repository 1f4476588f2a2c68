// Tests programs that close their descriptors, give up root, lock their memory
// or lose their buffer while they record.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/output/part_files.h"
#include "cyber/event/perf_span.h"
#include "cyber/event/recovery.h"
#include "cyber/event/testing/helpers.h"
#include "cyber/event/testing/program_fixture.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using test_support::Eventually;
using test_support::ReadFile;

constexpr uid_t kNobody = 65534;

// Replaces every descriptor above the standard streams by one of `path`. That
// covers the worst case, in which the program comes to have each of our
// numbers.
std::vector<int> TakeEveryDescriptor(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT, 0666);
  std::vector<int> numbers;
  for (int number = STDERR_FILENO + 1; number < 600; ++number) {
    numbers.push_back(dup2(file, number));
  }
  return numbers;
}

void ExpectAllOpen(const std::vector<int>& numbers, const std::string& path) {
  for (const int number : numbers) {
    struct stat ours;
    struct stat named;
    ASSERT_EQ(fstat(number, &ours), 0) << number;
    ASSERT_EQ(stat(path.c_str(), &named), 0);
    ASSERT_EQ(ours.st_ino, named.st_ino) << number;
  }
}

using DescriptorTest = ProgramTest;

TEST_F(DescriptorTest, TheProgramsFilesAreLeftAloneAndTheTraceGoesOn) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "TSan reports the race for a descriptor that this is about.";
#endif
  Configure("enable: true format: COMPACT");
  const std::string theirs = dir() + "/theirs";
  const Trace trace = Record([&] {
    {
      CYBER_PERF_SPAN("before");
      SendRange(0, 100);
    }
    Cache()->Flush();
    const std::vector<int> numbers = TakeEveryDescriptor(theirs);
    {
      CYBER_PERF_SPAN("after");
      usleep(2000);
      SendRange(100, 100000);  // The buffer has to grow for these.
    }
    Cache()->Flush();
    EXPECT_TRUE(FindOrphans(dir()).empty());
    const File directory(dir(), O_RDONLY | O_DIRECTORY);
    EXPECT_TRUE(directory.IsLocked(RunLockByte(
        std::stoull(Trace(dir()).parts.at(0).meta.run_id(), nullptr, 16))));

    const pid_t child = fork();
    if (child == 0) {
      _exit(std::count_if(numbers.begin(), numbers.end(),
                          [](int number) { return close(number) != 0; }) > 0);
    }
    EXPECT_EQ(test_support::WaitForExit(child), 0);
    Cache()->Shutdown();
    ExpectAllOpen(numbers, theirs);
  });
  EXPECT_EQ(ReadFile(theirs), "");
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.parts.size(), 1u);
  EXPECT_EQ(trace.written, 100004u);
}

class SetuidTest : public ProgramTest {
 protected:
  void SetUp() override {
    if (test_support::WaitForExit(
            test_support::Spawn([] { _exit(setuid(kNobody) != 0); })) != 0) {
      GTEST_SKIP() << "Only root can become another user.";
    }
  }

  // Offers 100,000 events, the last 99,000 of them as another user.
  Trace RecordAcrossSetuid() {
    EXPECT_EQ(Run([] {
                SendRange(0, 1000);
                Cache()->Flush();
                ASSERT_EQ(setuid(kNobody), 0);
                SendRange(1000, 100000);
                Cache()->Shutdown();
                // LeakSanitizer cannot inspect a process after setuid().
                _exit(HasFailure());
              }),
              0);
    // The process could not remove root's buffer, but it did not crash.
    EXPECT_TRUE(Recover(dir()).empty());
    return Trace(dir());
  }
};

TEST_F(SetuidTest, TheTraceGoesOnInTheOpenFile) {
  const Trace trace = RecordAcrossSetuid();
  EXPECT_EQ(Stderr(), "");
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(100000));
}

TEST_F(SetuidTest, EventsThatNeedANewPartAreCountedAsDropped) {
  Configure("enable: true max_file_mb: 1");
  const Trace trace = RecordAcrossSetuid();
  EXPECT_EQ(CountLines(Stderr()), 1u) << Stderr();
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_GT(trace.dropped, 50000u);
  EXPECT_EQ(trace.seqs.size() + trace.dropped, 100000u);
}

using LockedMemoryTest = ProgramTest;

TEST_F(LockedMemoryTest, InflatesNeitherItsOwnBufferNorADeadOne) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "The sanitizers make mlockall() do nothing.";
#endif
  constexpr int kMayNotLock = 77;
  Run([] {
    Send(0);
    raise(SIGKILL);
  });
  const int status = Run([this] {
    const std::string dead = FindOrphans(dir()).at(0).buffer_path;
    if (geteuid() != 0 || mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
      _exit(kMayNotLock);
    }
    EXPECT_EQ(FindOrphans(dir()).size(), 1u);
    EXPECT_LT(StatusOf(dead).allocated_bytes, 2u << 20);
    Send(1);
    ASSERT_EQ(mlockall(MCL_CURRENT), 0);
    for (const std::string& path : PoolMemory::List(kSharedMemoryDirectory)) {
      if (PoolMemory::IsNamedFor(path, dir())) {
        EXPECT_LT(StatusOf(path).allocated_bytes, 2u << 20);
      }
    }
    SendRange(2, 100000);
  });
  Recover(dir());
  if (WEXITSTATUS(status) == kMayNotLock) {
    GTEST_SKIP() << "Only root may lock this much memory.";
  }
  EXPECT_EQ(status, 0);
  EXPECT_EQ(Trace(dir()).seqs, CountTo(100000));
}

using LostBufferTest = ProgramTest;

TEST_F(LostBufferTest, ItsRemovalIsReportedAndADeathSaysThatTheEndIsMissing) {
  Run([this] {
    Send(0);
    for (const std::string& path : PoolMemory::List(kSharedMemoryDirectory)) {
      if (PoolMemory::IsNamedFor(path, dir())) {
        unlink(path.c_str());
      }
    }
    Eventually([this] { return !Stderr().empty(); });
    if (!Cache()->Counters().crash_safe) {
      raise(SIGKILL);
    }
  });
  EXPECT_TRUE(Contains(Stderr(), "the buffer was removed")) << Stderr();
  EXPECT_TRUE(Trace(dir()).parts.at(0).meta.end_missing());
}

TEST_F(LostBufferTest, TheEndIsMissingOnlyUntilRecoveryOrAnExit) {
  Run([] {
    Send(0);
    raise(SIGKILL);
  });
  EXPECT_TRUE(Trace(dir()).parts.at(0).meta.end_missing());
  const Trace trace = Record([] { Send(1); });
  ASSERT_EQ(trace.parts.size(), 2u);
  for (const TracePart& part : trace.parts) {
    EXPECT_FALSE(part.meta.end_missing());
  }
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
