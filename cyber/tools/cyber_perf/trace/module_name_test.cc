#include "cyber/tools/cyber_perf/trace/module_name.h"

#include <utility>

#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

TEST(ModuleOf, NamesTheDagOrElseTheProcessGroup) {
  const std::pair<const char*, const char*> cases[] = {
      {"mainboard -d planning.dag", "planning"},
      {"/opt/bin/mainboard -d /apollo/dag/control.dag -p compute", "control"},
      {"mainboard --dag_conf=a/b.dag -s CYBER_DEFAULT", "b"},
      {"mainboard -dlidar.dag", "lidar"},
      {"mainboard -d a.dag -d b.dag -p perception", "perception"},
      {"mainboard -d a.dag b.dag -p mainboard_default_41", "a+b"},
      {"mainboard -d a.dag b.dag c.dag d.dag", "a+3"},
      {"mainboard --process_group drivers", "drivers"},
      {"mainboard", ""},
      {"recorder -d a.dag", ""},
      {"", ""}};
  for (const auto& [command, module] : cases) {
    EXPECT_EQ(ModuleOf(command), module) << command;
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
