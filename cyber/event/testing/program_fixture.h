#ifndef CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_
#define CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_

// Lets a test run a small program that records through PerfEventCache.

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/testing/trace_reader.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {

inline PerfEventCache* Cache() { return PerfEventCache::Instance(); }

inline void Send(uint64_t seq, const std::string& channel = "/a") {
  Cache()->AddTransportEvent(TransPerf::TRANSMIT_BEGIN,
                             common::GlobalData::RegisterChannel(channel), seq);
}

inline void SendRange(uint64_t begin, uint64_t end,
                      const std::string& name = "/a") {
  const uint64_t channel = common::GlobalData::RegisterChannel(name);
  for (uint64_t seq = begin; seq < end; ++seq) {
    Cache()->AddTransportEvent(TransPerf::TRANSMIT_BEGIN, channel, seq);
  }
}

inline uint64_t WallNs() {
  const std::chrono::nanoseconds now =
      std::chrono::system_clock::now().time_since_epoch();
  return now.count();
}

// Runs `program` in a child process, which exits with 1 if an expectation
// fails.
inline pid_t SpawnChecked(const std::function<void()>& program) {
  return test_support::Spawn([&] {
    program();
    std::exit(testing::Test::HasFailure());
  });
}

// A process reads its config and closes its trace only once, so each test runs
// its program in a child process.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest() {
    MakeDirectories(home_.path() + "/conf");
    Configure("enable: true");
  }

  ~ProgramTest() override { EXPECT_EQ(Pools(), 0u); }

  void Configure(const std::string& perf_conf) {
    test_support::WriteFile(home_.path() + "/conf/cyber.pb.conf",
                            "perf_conf { " + perf_conf + " }");
  }

  // Runs `program` in dir(), and returns its wait status.
  int Run(const std::function<void()>& program) {
    return test_support::WaitForExit(SpawnChecked([&] {
      setenv("CYBER_PATH", home_.path().c_str(), 1);
      unsetenv("CYBER_PERF");
      unsetenv("CYBER_PERF_DIR");
      ASSERT_EQ(chdir(dir().c_str()), 0);
      const File log(home_.path() + "/stderr", O_WRONLY | O_CREAT | O_TRUNC);
      dup2(log.fd(), STDERR_FILENO);
      program();
    }));
  }

  // Expects `program` to succeed with nothing on stderr, and returns its trace.
  Trace Record(const std::function<void()>& program) {
    EXPECT_EQ(Run(program), 0);
    EXPECT_EQ(Stderr(), "");
    return Trace(dir());
  }

  std::string Stderr() const {
    return test_support::ReadFile(home_.path() + "/stderr");
  }
  const std::string& dir() const { return work_.path(); }

  // Counts the crash buffers that belong to dir().
  size_t Pools() const {
    size_t count = 0;
    for (const std::string& path : PoolMemory::List(kSharedMemoryDirectory)) {
      count += PoolMemory::IsNamedFor(path, dir());
    }
    return count;
  }

 private:
  test_support::TemporaryDirectory home_;
  test_support::TemporaryDirectory work_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_
