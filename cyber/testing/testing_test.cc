#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <string>

#include "gtest/gtest.h"

#include "cyber/testing/eventually.h"
#include "cyber/testing/file_contents.h"
#include "cyber/testing/subprocess.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace test_support {

namespace {

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

TEST(TemporaryDirectoryTest, RemovesItsContentsButNotWhatTheyLinkTo) {
  const TemporaryDirectory outer;
  WriteFile(outer.path() + "/kept", "bytes");
  std::string path;
  {
    const TemporaryDirectory inner(outer.path());
    path = inner.path();
    EXPECT_EQ(path.find(outer.path() + '/'), 0U);
    ASSERT_EQ(mkdir((path + "/sub").c_str(), 0700), 0);
    ASSERT_EQ(symlink(outer.path().c_str(), (path + "/sub/link").c_str()), 0);
  }
  EXPECT_FALSE(Exists(path));
  EXPECT_EQ(ReadFile(outer.path() + "/kept"), "bytes");
}

TEST(TemporaryDirectoryTest, IsNotRemovedByAForkedChild) {
  auto directory = std::make_unique<TemporaryDirectory>();
  EXPECT_EQ(WaitForExit(Spawn([&] { directory.reset(); })), 0);
  EXPECT_TRUE(Exists(directory->path()));
}

TEST(SubprocessTest, ReturnsTheStatusOfTheChild) {
  const auto exit_3 = [] { Exec({"sh", "-c", "exit 3"}); };
  const auto missing = [] { Exec({"/no/such/program"}); };
  EXPECT_EQ(WaitForExit(Spawn(exit_3)), W_EXITCODE(3, 0));
  EXPECT_EQ(WaitOrKill(Spawn(exit_3), std::chrono::hours(1)), W_EXITCODE(3, 0));
  EXPECT_EQ(WaitForExit(Spawn(missing)), W_EXITCODE(127, 0));
}

TEST(SubprocessTest, KillsAChildThatDoesNotEnd) {
  const pid_t child = Spawn([] { pause(); });
  EXPECT_EQ(WaitOrKill(child, std::chrono::milliseconds(1)), kNoStatus);
  EXPECT_EQ(kill(child, 0), -1);
}

TEST(EventuallyTest, PollsUntilTheConditionHoldsOrTheTimeoutPasses) {
  int polls = 0;
  EXPECT_TRUE(Eventually([&] { return ++polls == 3; }));
  EXPECT_FALSE(Eventually([] { return false; }, std::chrono::milliseconds(1)));
}

}  // namespace

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo
