#include "cyber/event/runtime/this_process.h"

#include <algorithm>
#include <string>

#include "gtest/gtest.h"

#include "cyber/testing/file_contents.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(ProgramIdTest, IgnoresOnlyTheLaunchersPidAndHowItWasInvoked) {
  const auto id = [](std::string command) {
    std::replace(command.begin(), command.end(), ' ', '\0');
    return ProgramId("/bin/mainboard", command);
  };
  const uint64_t first = id("mainboard -d a.dag -p mainboard_default_71 ");
  EXPECT_EQ(id("./mainboard -d a.dag -p mainboard_default_802 "), first);
  EXPECT_NE(id("mainboard -d b.dag -p mainboard_default_71 "), first);
  EXPECT_NE(id("mainboard -p camera_1 "), id("mainboard -p camera_2 "));
}

TEST(MachineIdTest, IsAUuidOrNothing) {
  const test_support::TemporaryDirectory directory;
  const std::string path = directory.path() + "/boot_id";
  EXPECT_STREQ(ReadMachineId(path).text, "");

  const std::string uuid = "01234567-89ab-4def-8123-456789abcdef";
  test_support::WriteFile(path, uuid + '\n');
  EXPECT_EQ(ReadMachineId(path).text, uuid);

  for (const std::string& text :
       {std::string(), uuid.substr(1), uuid + uuid, '\xff' + uuid.substr(1)}) {
    test_support::WriteFile(path, text);
    EXPECT_STREQ(ReadMachineId(path).text, "") << text;
  }
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
