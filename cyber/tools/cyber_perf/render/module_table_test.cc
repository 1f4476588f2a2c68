#include "cyber/tools/cyber_perf/render/module_table.h"

#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/render/module_filter.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string Printed(const Section& section) {
  std::ostringstream out;
  section.Print(out);
  return out.str();
}

// The modules `slow`, `lossy`, `skipping` and `dying` read /a from `driver`.
// The first two have a task `t`, and `slow` also sends /b.
Report ReportOnFaults() {
  const TestDirectory directory;
  const auto add = [&](const char* name, const TestTrace& trace) {
    directory.Add(name, trace,
                  absl::StrCat("format_version: 1 host: 'car' pid: 1 run_id: '",
                               name, "' process_name: '", name, "'"));
  };
  TestTrace driver;
  TestTrace slow;
  TestTrace lossy;
  TestTrace skipping;
  TestTrace dying;
  SendAll(1, 1000, &driver);
  ReceiveAll(1, 1000, &slow, 9 * kMs);
  ReceiveAll(1, 499, &lossy);
  ReceiveAll(510, 1000, &lossy);
  ReceiveAll(1, 1000, &skipping);
  ReceiveAll(1, 100, &dying);
  for (uint64_t seq = 1; seq <= 1000; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 10 * kMs + 2 * kMs;
    if (seq % 10 != 5) {
      skipping.Callback("r", {"/a", 0, seq}, at_ns, at_ns + kUs);
    }
  }
  slow.Send("/b", 1, 10 * kSecond).Run("t", 0, 5 * kMs);
  lossy.Run("t", 0, 3 * kMs);
  constexpr int64_t kEndNs = 10'010 * kMs;
  add("driver", driver.Close(kEndNs));
  add("slow", slow.Close(kEndNs));
  add("lossy", lossy.Close(kEndNs));
  add("skipping", skipping.SetFormat(TraceFormat::kCompact).Close(kEndNs));
  add("dying", dying);
  return ReportOn(directory);
}

TEST(ModuleTable, RanksDeathsThenLossThenSkipsThenSlowness) {
  EXPECT_THAT(
      Printed(ModulesSection(ReportOnFaults(), {})),
      ContainsRegex("WORST\n"
                    "  dying .* died at \\+1.001 s\n"
                    "  lossy +1 +1 +10 +1.00 ms +3.00 ms  1.00% lost: /a\n"
                    "  skipping +1 +100 .* 10.0% skipped: r\n"
                    "  slow +1 +1 +1 +9.00 ms +5.00 ms  slowest: /a\n"
                    "  driver +1\n"));
}

TEST(ModuleTable, JoinsAModulesProcessesAndOnlyBoundsWhatModulesShare) {
  Report report;
  Consumer* consumer = report.add_channels()->add_consumers();
  consumer->set_name("r");
  consumer->set_skipped(7);
  for (const std::string path : {"a1", "a2", "b1"}) {
    Process* process = report.add_processes();
    process->set_path(path);
    process->set_module(path.substr(0, 1));
  }
  consumer->add_paths("a1");
  consumer->add_paths("a2");
  EXPECT_THAT(Printed(ModulesSection(report, {})),
              ContainsRegex("\n  a +2 +7  100% skipped: r\n$"));
  consumer->add_paths("b1");
  EXPECT_THAT(
      Printed(ModulesSection(report, {"b"})),
      ContainsRegex("WORST\n  b +<=7  100% skipped: r \\(shared\\)\n$"));
}

TEST(ModuleFilter, KeepsWhatAModuleWritesReadsAndRuns) {
  const Report whole = ReportOnFaults();
  Report report = whole;
  ASSERT_TRUE(KeepModules({"los*"}, &report).ok());
  ASSERT_EQ(report.channels_size(), 1);
  EXPECT_EQ(report.channels(0).received(), whole.channels(0).received());
  EXPECT_EQ(report.channels(0).consumers_size(), 0);
  ASSERT_EQ(Named(report.tasks(), "t").programs_size(), 1);
  EXPECT_EQ(report.tasks(0).programs(0).program(), "lossy");
  EXPECT_EQ(report.files_size(), 1);
  EXPECT_EQ(Warnings(report), Warnings(whole));
  EXPECT_THAT(report.selection(), HasSubstr("modules that match 'los*'"));

  report = whole;
  ASSERT_TRUE(KeepModules({"slow", "skipping"}, &report).ok());
  EXPECT_EQ(report.channels_size(), 2);
  EXPECT_EQ(report.channels(0).consumers_size(), 1);
}

TEST(ModuleFilter, RefusesAGlobThatMatchesNoModule) {
  Report report = ReportOnFaults();
  EXPECT_THAT(std::string{KeepModules({"slow", "drivr"}, &report).message()},
              HasSubstr("Did you mean 'driver'?"));
  EXPECT_EQ(report.files_size(), 5);
}

}  // namespace
}  // namespace apollo::cyber::perf
