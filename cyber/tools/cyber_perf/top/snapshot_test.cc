#include "cyber/tools/cyber_perf/top/snapshot.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

using Lines = std::vector<std::string>;

Report Interval(int channels, int tasks) {
  Report report;
  report.add_files();
  for (int i = 0; i < channels; ++i) {
    report.add_channels()->set_name(absl::StrCat("/c", i));
  }
  for (int i = 0; i < tasks; ++i) {
    Task& task = *report.add_tasks();
    task.set_name(absl::StrCat("t", i));
    task.set_load(i / 100.0);
  }
  return report;
}

TEST(SnapshotTest, RemembersLossesAndPutsThemFirst) {
  Snapshot snapshot;
  for (const int lost : {3, 4, 0}) {
    Report report = Interval(2, 0);
    report.mutable_channels(1)->set_lost(lost);
    snapshot.Update(report);
  }
  const Lines lines = snapshot.Lines(100);
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_EQ(lines[3].substr(lines[3].size() - 14), "0       7  /c1");
}

TEST(SnapshotTest, RemembersSkipsAndPutsThemFirst) {
  Snapshot snapshot;
  for (const int skipped : {3, 4}) {
    Report report = Interval(2, 0);
    report.mutable_channels(1)->add_consumers();
    report.mutable_channels(1)->set_skipped(skipped);
    snapshot.Update(report);
  }
  const std::string row = snapshot.Lines(100).at(3);
  EXPECT_EQ(row.substr(row.size() - 14), "4       7  /c1");
}

TEST(SnapshotTest, ShowsCpuTimeOnceATaskIsMeasured) {
  Snapshot snapshot;
  snapshot.Update(Interval(0, 2));
  EXPECT_EQ(snapshot.Lines(100).at(2).find("CPU"), std::string::npos);

  Report report = Interval(0, 2);
  Task& task = *report.mutable_tasks(1);
  task.set_cpu_load(0.005);
  task.mutable_cpu_time()->set_count(1);
  task.mutable_preempted_time()->set_count(1);
  task.mutable_preempted_time()->set_max_ns(7);
  snapshot.Update(report);
  const auto cells = [&](int line) -> Lines {
    return absl::StrSplit(snapshot.Lines(100).at(line), ' ', absl::SkipEmpty());
  };
  EXPECT_EQ(cells(3), (Lines{"1.00%", "0.50%", "0", "-", "-", "7", "ns", "-",
                             "-", "t1"}));
  EXPECT_EQ(cells(4), (Lines{"0%", "-", "0", "-", "-", "-", "-", "-", "t0"}));
}

TEST(SnapshotTest, ALongNameKeepsItsEnd) {
  Report report = Interval(1, 0);
  report.mutable_channels(0)->set_name("/apollo/sensor/camera/front_6mm/image");
  Snapshot snapshot;
  snapshot.Update(report);
  const std::string row = snapshot.Lines(100, 79).back();
  EXPECT_EQ(row.size(), 79U);
  EXPECT_EQ(row.substr(row.find("...")), "...ra/front_6mm/image");
}

TEST(SnapshotTest, SharesASmallScreenBetweenChannelsAndTheBusiestTasks) {
  Snapshot snapshot;
  snapshot.Update(Interval(30, 30));
  const Lines lines = snapshot.Lines(13);
  ASSERT_EQ(lines.size(), 13U);
  EXPECT_EQ(lines[6], "  and 27 more (--name narrows)");
  EXPECT_EQ(lines[9].substr(lines[9].size() - 3), "t29");
  EXPECT_EQ(lines[12], "  and 27 more (--name narrows)");
  for (size_t rows = 0; rows < 70; ++rows) {
    EXPECT_EQ(snapshot.Lines(rows).size(), std::min<size_t>(rows, 65));
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
