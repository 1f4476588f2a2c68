// Tests what stays in shared memory and on disk when programs restart.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "gtest/gtest.h"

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
using test_support::WriteFile;
using Seqs = std::vector<uint64_t>;

class RestartTest : public ProgramTest {
 protected:
  // These run the program once, with `seq` as its only event.
  void Crash(uint64_t seq) {
    Run([seq] {
      Send(seq);
      raise(SIGKILL);
    });
  }
  void Exit(uint64_t seq) {
    EXPECT_EQ(Run([seq] { Send(seq); }), 0);
  }

  // Makes all files so far older by `seconds`.
  void Age(int seconds) {
    Recover(dir());  // A later recovery would give a file its true age back.
    for (const std::string& path : ListFiles(dir(), "", "")) {
      struct stat file;
      ASSERT_EQ(stat(path.c_str(), &file), 0);
      file.st_mtim.tv_sec -= seconds;
      const timespec times[] = {file.st_atim, file.st_mtim};
      utimensat(AT_FDCWD, path.c_str(), times, 0);
    }
  }

  uint64_t TraceBytes() const {
    uint64_t bytes = 0;
    for (const std::string& path : ListFiles(dir(), "cyber_perf_", "")) {
      bytes += StatusOf(path).size;
    }
    return bytes;
  }
};

TEST_F(RestartTest, RunsThatCrashAtOnceLoseNothingAndLeaveOneBuffer) {
  for (uint64_t run = 0; run < 40; ++run) {
    Crash(run);
    ASSERT_EQ(Pools(), 1u);
  }
  const Trace trace = Record([] { Send(40); });
  EXPECT_TRUE(trace.IsComplete());
  EXPECT_EQ(trace.seqs, CountTo(41));
}

TEST_F(RestartTest, TheFirstCrashOfALoopAndTheLatestAreKept) {
  Configure("enable: true max_files: 2");
  Exit(0);
  for (uint64_t run = 1; run <= 20; ++run) {
    Crash(run);
  }
  EXPECT_LE(FilesIn(dir(), ".data").size(), 5u);
  for (uint64_t run = 21; run <= 25; ++run) {
    Exit(run);
  }
  EXPECT_EQ(Trace(dir()).seqs, (Seqs{1, 20, 24, 25}));

  Age(3600);
  for (uint64_t run = 26; run <= 30; ++run) {
    Crash(run);
  }
  Exit(31);
  Exit(32);
  EXPECT_EQ(Trace(dir()).seqs, (Seqs{1, 26, 30, 31, 32}));
}

TEST_F(RestartTest, CrashesAndMarksDoNotPushEachOtherOut) {
  Configure("enable: true max_files: 1 max_marked_files: 2");
  Run([] {
    Send(0);
    Cache()->Mark("brake");
  });
  for (uint64_t day = 1; day <= 4; ++day) {
    Age(86400);
    Crash(day);
  }
  Exit(5);
  EXPECT_EQ(Trace(dir()).seqs, (Seqs{0, 3, 4, 5}));

  for (uint64_t run = 6; run <= 9; ++run) {
    Run([run] {
      Send(run);
      Cache()->Mark("giving up");
      raise(SIGKILL);
    });
  }
  Exit(10);
  EXPECT_EQ(Trace(dir()).seqs, (Seqs{4, 8, 9, 10}));
}

TEST_F(RestartTest, ALongLoopHasOnlyOneFirstCrash) {
  Configure("enable: true max_files: 1 crash_safe: false");
  for (int run = 0; run < 10; ++run) {
    Run([run] {
      Send(run);
      Cache()->Flush();
      raise(SIGKILL);
    });
    Age(300);
  }
  Exit(10);
  EXPECT_EQ(Trace(dir()).seqs, (Seqs{0, 9, 10}));
}

TEST_F(RestartTest, TheEndOfACrashIsItsLastTwoParts) {
  Configure("enable: true max_file_mb: 1");
  Run([] {
    SendRange(0, 100000);
    Cache()->Flush();
    raise(SIGKILL);
  });
  const size_t parts = FilesIn(dir(), ".data").size();
  ASSERT_GT(parts, 2u);
  Configure("enable: true max_files: 1");
  Exit(100000);
  const Trace trace(dir());
  ASSERT_EQ(trace.parts.size(), 3u);
  EXPECT_EQ(trace.parts[0].meta.part(), parts - 2);
  EXPECT_TRUE(trace.parts[1].meta.first_crash());
}

TEST_F(RestartTest, ADirectoryIsBoundedWhoeverWroteIt) {
  const std::string megabyte(1 << 20, '\n');
  const std::string stock = dir() + "/cyber_perf_2020-01-01_00-00-00.1.data";
  WriteFile(stock, megabyte);
  WriteFile(dir() + "/notes.data", megabyte + megabyte + megabyte);
  Age(60);
  Crash(0);
  Configure("enable: true max_dir_mb: 2 on_full: BLOCK");
  Exit(1);
  EXPECT_FALSE(IsMissing(stock));

  ASSERT_EQ(Run([] { SendRange(2, 200000); }), 0);
  EXPECT_TRUE(IsMissing(stock));
  EXPECT_FALSE(IsMissing(dir() + "/notes.data"));
  EXPECT_LE(TraceBytes(), 2u << 20);
  EXPECT_GT(TraceBytes(), 1u << 20);
  unlink((dir() + "/notes.data").c_str());
  const Seqs seqs = Trace(dir()).seqs;
  EXPECT_EQ(seqs.at(0), 0u);  // An incident goes last.
  EXPECT_GT(seqs.at(1), 100000u);
  EXPECT_EQ(seqs.back(), 199999u);
}

TEST_F(RestartTest, AnIdleProgramBoundsItsDirectoryButKeepsItsOpenPart) {
  Configure("enable: true max_dir_mb: 1");
  const std::string stock = dir() + "/cyber_perf_2020-01-01_00-00-00.1.data";
  const Trace trace = Record([&] {
    Send(0);
    Cache()->Flush();
    WriteFile(stock, std::string(2 << 20, '\n'));
    EXPECT_TRUE(Eventually([&] { return IsMissing(stock); }));
  });
  EXPECT_EQ(trace.seqs, CountTo(1));
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
