#include "cyber/event/os/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include "gtest/gtest.h"

#include "cyber/event/testing/helpers.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

TEST(DescriptorTest, LeavesTheProgramTheNumbersThatItWouldGet) {
  const int next = open("/dev/null", O_RDONLY);
  close(next);
  Descriptor ours = Descriptor::Open("/dev/null", O_RDONLY);
  EXPECT_GT(ours.Get(), next + 100);
  EXPECT_EQ(fcntl(ours.Get(), F_GETFD), FD_CLOEXEC);
  EXPECT_EQ(fcntl(next, F_GETFD), -1);
  const int number = ours.Get();
  ours.Close();
  EXPECT_EQ(fcntl(number, F_GETFD), -1);
}

TEST(DescriptorTest, DoesNotTouchAnotherFileThatHasItsNumber) {
  Descriptor ours = Descriptor::Open("/dev/null", O_RDONLY);
  const int number = ours.Get();
  const int theirs = open("/dev/zero", O_RDONLY);
  ASSERT_EQ(dup2(theirs, number), number);
  EXPECT_EQ(ours.Get(), -1);
  ours.Close();
  EXPECT_EQ(close(number), 0);
  close(theirs);
}

TEST(DescriptorTest, WorksUnderALowLimit) {
  const ScopedLimit few(RLIMIT_NOFILE, 32);
  Descriptor ours = Descriptor::Open("/dev/null", O_RDONLY);
  EXPECT_GE(ours.Get(), 16);
  ours.Close();
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
