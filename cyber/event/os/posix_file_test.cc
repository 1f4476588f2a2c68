#include "cyber/event/os/posix_file.h"

#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

using ::testing::ElementsAreArray;
using ::testing::IsEmpty;
using ::testing::WhenSorted;

TEST(ListFilesTest, FindsEveryMatchInADirectoryThatTakesSeveralReads) {
  const test_support::TemporaryDirectory directory;
  std::vector<std::string> matches;
  for (int number = 1000; number < 2000; ++number) {
    const std::string stem = directory.path() + "/a" + std::to_string(number);
    matches.push_back(stem + ".data");
    std::ofstream(stem + ".data").close();
    std::ofstream(stem + ".meta").close();
  }
  std::ofstream(directory.path() + "/b.data").close();
  EXPECT_THAT(ListFiles(directory.path(), "a", ".data"),
              WhenSorted(ElementsAreArray(matches)));
}

TEST(ListFilesTest, FindsNothingInWhatIsNoDirectory) {
  EXPECT_THAT(ListFiles("/dev/null", "", ""), IsEmpty());
}

}  // namespace

}  // namespace event
}  // namespace cyber
}  // namespace apollo
