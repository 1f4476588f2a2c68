#ifndef CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_
#define CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_

// For tests: small programs that record through PerfEventCache.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "gtest/gtest.h"

#include "cyber/event/buffer/pool_memory.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/testing/test_support.h"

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

inline int WaitFor(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// Runs `program` in a child, whose failed expectations make its status 1.
inline pid_t Spawn(const std::function<void()>& program) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    program();
    std::exit(testing::Test::HasFailure());
  }
  return child;
}

// The cache is read once and closed once in a process, so each test runs its
// program in a child.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest() {
    MakeDirectories(home_.path() + "/conf");
    Configure("enable: true");
  }

  ~ProgramTest() override { EXPECT_EQ(Pools(), 0u); }

  void Configure(const std::string& perf_conf) {
    WriteFile(home_.path() + "/conf/cyber.pb.conf",
              "perf_conf { " + perf_conf + " }");
  }

  // Runs `program` in dir(), and returns its wait status.
  int Run(const std::function<void()>& program) {
    return WaitFor(Spawn([&] {
      setenv("CYBER_PATH", home_.path().c_str(), 1);
      unsetenv("CYBER_PERF");
      unsetenv("CYBER_PERF_DIR");
      ASSERT_EQ(chdir(dir().c_str()), 0);
      const File log(home_.path() + "/stderr", O_WRONLY | O_CREAT | O_TRUNC);
      dup2(log.fd(), STDERR_FILENO);
      program();
    }));
  }

  // For a program that should succeed and say nothing.
  Trace Record(const std::function<void()>& program) {
    EXPECT_EQ(Run(program), 0);
    EXPECT_EQ(Stderr(), "");
    return Trace(dir());
  }

  std::string Stderr() const { return ReadFile(home_.path() + "/stderr"); }
  const std::string& dir() const { return work_.path(); }

  size_t Pools() const {
    size_t count = 0;
    for (const std::string& path : PoolMemory::List(kSharedMemoryDirectory)) {
      count += PoolMemory::IsNamedFor(path, dir());
    }
    return count;
  }

 private:
  ScratchDirectory home_;
  ScratchDirectory work_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_PROGRAM_FIXTURE_H_
