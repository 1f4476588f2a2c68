#include "cyber/event/usage/thread_table.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <vector>

#include "gtest/gtest.h"

#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

size_t OpenDescriptors() { return ListFiles("/proc/self/fd", "", "").size(); }

TEST(ThreadTableTest, HoldsOnlyAShareOfTheDescriptors) {
  if (access("/proc/thread-self/schedstat", R_OK) != 0) {
    GTEST_SKIP() << "the kernel has no schedstat";
  }
  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit low = {64, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);

  const auto table = std::make_unique<ThreadTable>(false);
  const size_t before = OpenDescriptors();
  std::vector<ThreadTable::Entry*> entries(20);
  for (ThreadTable::Entry*& entry : entries) {
    entry = table->Enter();
  }
  EXPECT_EQ(OpenDescriptors(), before + 8);
  EXPECT_GE(entries.front()->source.RunQueueNs(), 0);
  EXPECT_LT(entries.back()->source.RunQueueNs(), 0);
  EXPECT_GT(entries.back()->source.CpuNs(), 0);

  table->Leave(entries.front());
  table->Leave(entries.back());
  EXPECT_EQ(OpenDescriptors(), before + 7);
  EXPECT_EQ(table->Enter(), entries.front());
  table->AfterForkInChild();
  EXPECT_EQ(OpenDescriptors(), before);
  setrlimit(RLIMIT_NOFILE, &usual);
}

TEST(KernelSourceTest, GoesOnWhenTheProgramHasReusedItsDescriptor) {
  Descriptor probe = Descriptor::Open("/dev/null", O_RDONLY);
  const int next = probe.Get();
  probe.Close();
  KernelSource source;
  source.Open(false, true);
  const int64_t before_ns = source.RunQueueNs();
  ASSERT_NE(fcntl(next, F_GETFD), -1);
  ASSERT_EQ(dup2(STDERR_FILENO, next), next);
  errno = EDOM;
  EXPECT_GE(source.RunQueueNs(), before_ns);
  source.Close();
  EXPECT_EQ(errno, EDOM);
  EXPECT_EQ(close(next), 0);
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
