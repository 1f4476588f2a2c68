#include "cyber/tools/cyber_perf/report/analyze.h"

#include <cstdint>
#include <numeric>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Names, AreEscapedAndAnUnknownIdIsWarnedOf) {
  const Report report =
      ReportOn(TestTrace().Send("/caf\xe9\x1b[2J", 1, 0).Send("", 1, 1));
  EXPECT_EQ(report.channels(0).name(), "(unnamed)");
  EXPECT_EQ(report.channels(1).name(), "/caf\\xe9\\x1b[2J");
  EXPECT_THAT(Warnings(report), HasSubstr("never registered"));
}

TEST(Defects, EachHasAWarningThatNamesItsFile) {
  const TestDirectory directory;
  directory.Add("a",
                "1\n1\t0\t/a\t1\t900000000\t-\nnoise\n1\t0\t/b\t1\t5\t-\n"
                "1\t77\t/a\t1\t6\t-\n1\t0\t/a\t2\t9");
  EXPECT_THAT(
      ReportOn(directory).warnings(),
      ElementsAre(HasSubstr("a.data: skipped 1 bad line, the first at line 3"),
                  HasSubstr("a.data is truncated"),
                  HasSubstr("a.data: skipped 1 event of an unknown kind"),
                  HasSubstr("a.data: stamps go back by 900 ms at line 4")));
}

TEST(Defects, AnUnusableMetaFileIsNamedWithItsCause) {
  const TestDirectory directory;
  directory.Add("a", TestTrace(), "format_version: 2");
  EXPECT_THAT(Warnings(ReportOn(directory)),
              HasSubstr("cyber_perf_a.meta is ignored (format version 2"));
}

TEST(Defects, AnOpeningStampAloneIsATraceWithoutEvents) {
  const Report report = ReportOn(TestTrace());
  EXPECT_EQ(Findings(report), "The trace has no events.\n");
  EXPECT_EQ(Warnings(report), "");
}

TEST(Narrowing, ARangeKeepsMessagesByTheirSendAndRunsByTheirBeginning) {
  TestTrace trace;
  SendAll(1, 100, &trace);
  ReceiveAll(1, 24, &trace, 15 * kMs);
  ReceiveAll(26, 49, &trace, 15 * kMs);
  ReceiveAll(51, 100, &trace, 15 * kMs);
  trace.Run("t", 190 * kMs, 210 * kMs).Run("t", 290 * kMs, 330 * kMs);
  AnalysisOptions options;
  options.from = TimeBound{200 * kMs, true};
  options.to = TimeBound{kTestEpochNs + 300 * kMs, false};
  const Report report = ReportOn(trace, options);
  EXPECT_EQ(report.channels(0).sent(), 11);
  EXPECT_EQ(report.channels(0).received(), 10);
  EXPECT_EQ(report.channels(0).lost(), 1);
  EXPECT_EQ(report.tasks(0).runs(), 1);
  EXPECT_EQ(report.tasks(0).run_time().max_ns(), 40 * kMs);
  EXPECT_EQ(Warnings(report), "");

  options.from = options.to = TimeBound{9 * kSecond, true};
  EXPECT_EQ(Findings(ReportOn(trace, options)),
            "No event lies in the time range.\n");
}

TEST(Narrowing, AFilterHidesNamesButNotTheirShareOfAProcessor) {
  TestTrace trace;
  trace.Send("/shown", 1, 0).Send("/other", 1, 0);
  trace.Run("/shown", 0, 10, TaskState::DATA_WAIT, 0)
      .Run("/other", 10, 30, TaskState::DATA_WAIT, 0);
  AnalysisOptions options;
  options.name_filter = [](absl::string_view name) { return name == "/shown"; };
  const Report report = ReportOn(trace, options);
  EXPECT_EQ(report.channels_size(), 1);
  EXPECT_EQ(report.tasks_size(), 1);
  EXPECT_EQ(report.processors(0).busy_ns(), 30);
}

TEST(Detail, SeriesAddUpToTheTotals) {
  TestTrace trace;
  SendAll(1, 1000, &trace);
  ReceiveAll(1, 1000, &trace);
  AnalysisOptions options;
  options.detailed = true;
  const Report report = ReportOn(trace.Run("t", kSecond, 3 * kSecond), options);
  const auto sum = [](const auto& all) {
    return std::accumulate(all.begin(), all.end(), int64_t{0});
  };
  const Series& latency = report.channels(0).latency_over_time();
  EXPECT_EQ(latency.step_ns(), 50 * kMs);
  EXPECT_EQ(sum(latency.count()), 1000);
  EXPECT_EQ(sum(latency.sum_ns()), 1000 * kMs);
  EXPECT_EQ(sum(report.tasks(0).run_over_time().sum_ns()), 2 * kSecond);
  EXPECT_EQ(report.tasks(0).run_over_time().sum_ns(30), 50 * kMs);
}

}  // namespace

}  // namespace apollo::cyber::perf
