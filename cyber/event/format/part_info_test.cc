#include "cyber/event/format/part_info.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "gtest/gtest.h"

namespace apollo {
namespace cyber {
namespace event {
namespace {

TEST(PartInfoTest, DropsStayCountedWhenTheirListIsFull) {
  const auto part = std::make_unique<PartInfo>();
  for (uint64_t i = 0; i < 1000; ++i) {
    part->AddDrop({10 * i, 10 * i + 5, 3});
  }
  uint64_t listed = 0;
  for (const PartInfo::Drop& drop : part->drops) {
    listed += drop.count;
  }
  EXPECT_EQ(part->dropped, 3000u);
  EXPECT_EQ(listed, 3000u);
  EXPECT_EQ(part->drops.begin()->begin_ns, 0u);
  EXPECT_EQ((part->drops.end() - 1)->end_ns, 9995u);
}

TEST(PartInfoTest, AFullListOfPausesMergesItsTwoClosest) {
  PauseList pauses = {};
  for (uint64_t i = 0; i < 64; ++i) {
    pauses.Begin(100 * i);
    pauses.End(100 * i + (i == 7 ? 90 : 10));
  }
  pauses.Begin(9000);
  ASSERT_EQ(pauses.spans.size, 64u);
  EXPECT_EQ(pauses.spans.items[7].begin_ns, 700u);
  EXPECT_EQ(pauses.spans.items[7].end_ns, 810u);
  EXPECT_EQ(pauses.spans.items[62].end_ns, 6310u);
  EXPECT_NE(FormatMeta({}, {}, {}, pauses, PartStatus::kClosed)
                .find("\npauses { begin_ns: 9000 }\n"),
            std::string::npos);
}

TEST(PartInfoTest, TheLongestMetaFitsItsReserve) {
  RunInfo run = {};
  std::fill_n(run.process_name, sizeof(run.process_name) - 1, '\n');
  std::fill_n(run.host, sizeof(run.host) - 1, '\n');
  std::fill_n(run.command, sizeof(run.command) - 1, '\n');
  MachineId machine = {};
  std::fill_n(machine.text, sizeof(machine.text) - 1, '\n');
  PartInfo part = {};
  PauseList pauses = {};
  const std::string reason(1000, '\n');
  for (uint64_t i = 0; i < 100; ++i) {
    const uint64_t stamp_ns = UINT64_MAX - 1000 + 2 * i;
    part.AddDrop({stamp_ns, stamp_ns, UINT64_MAX});
    pauses.Begin(stamp_ns);
    pauses.End(stamp_ns);
    part.clock_steps.Add({stamp_ns, INT64_MIN, UINT64_MAX});
    part.AddMark(stamp_ns, {reason.data(), reason.size()});
  }
  const std::string meta =
      FormatMeta(run, machine, part, pauses, PartStatus::kRecovered);
  EXPECT_LE(meta.size(), kMaxMetaBytes);
  EXPECT_NE(meta.find("\nmarks_omitted: 36\n"), std::string::npos);
}

TEST(LauncherPidTest, IsTakenOutOfAMadeUpProcessGroupOnly) {
  EXPECT_EQ(WithoutLauncherPid("-d 1.dag -p mainboard_default_4711 -s 2"),
            "-d 1.dag -p mainboard_default_ -s 2");
  EXPECT_EQ(WithoutLauncherPid("-p mainboard_default_4711"),
            "-p mainboard_default_");
  EXPECT_EQ(WithoutLauncherPid("-p camera_2"), "-p camera_2");
}

}  // namespace
}  // namespace event
}  // namespace cyber
}  // namespace apollo
