#include "cyber/tools/cyber_perf/compare/check.h"

#include <fstream>
#include <sstream>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/compare/budget.h"

namespace apollo::cyber::perf {

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kReport[] = R"(
  events: 100  origin_ns: 1000000000
  channels { name: "/sensor/imu"  sent: 100  received: 98  lost: 2  rate_hz: 99.5
             latency { count: 98  p50_ns: 1000000  p99_ns: 5000000 }
             worst { seq: 7  at_ns: 2500000000 } }
  channels { name: "/sensor/unread"  sent: 10  rate_hz: 10 }
  channels { name: "/dropped"  received: 5  maybe_lost: 3  latency { count: 5 } }
  channels { name: "/skewed"  latency { count: 1  max_ns: 2000000000 }
             latency_unseen { share: 1  reason: "A clock is off."  distorts: true } }
  tasks { name: "plan[0]"  load: 0.5  wait { count: 1  max_ns: 3000 }
          worst_wait { at_ns: 1000000000 } }
  chains { name: "/a,/b"  latency { count: 1  p50_ns: 2000000 } }
  suggested_chains { name: "/sensor/imu,/dropped"
                     channels: ["/sensor/imu", "/dropped"] })";

Report Parsed(const std::string& text) {
  Report report;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &report));
  return report;
}

absl::StatusOr<std::vector<Rule>> Read(const std::string& budget) {
  const std::string path = testing::TempDir() + "budget";
  std::ofstream(path) << budget;
  return ReadBudget(path);
}

// Returns the error that reading `budget` gives, without the file's name.
std::string ErrorIn(const std::string& budget) {
  return std::string(absl::StripPrefix(Read(budget).status().message(),
                                       testing::TempDir() + "budget"));
}

std::string Check(const std::string& budget, const char* report = kReport,
                  const std::vector<std::string>& name_globs = {}) {
  std::ostringstream out;
  PrintVerdicts(CheckBudget(Read(budget).value(), Parsed(report), name_globs),
                false, out);
  return out.str();
}

TEST(CheckTest, AFigureEqualToItsLimitHolds) {
  EXPECT_EQ(Check(R"(
    channel { name: "/sensor/imu"  latency { p99: "5ms" }  max_lost: 2
              max_lost_percent: 2  min_rate_hz: 99.5  max_rate_hz: 99.5 }
    task { name: "plan[0]"  wait { max: "3 us" }  max_load_percent: 50 }
    chain { name: "/a, /b"  latency { p50: "2ms" } })"),
            "PASS: 0 broken, 8 held\n");
}

TEST(CheckTest, NamesEachBrokenLimit) {
  EXPECT_EQ(Check(R"(
    channel { name: "*imu"  latency { p50: "1ms" p99: "4ms" }  max_lost: 0
              min_rate_hz: 100 }
    task { name: "*"  wait { max: "2us" } })"),
            "BROKEN   channel /sensor/imu: latency p99 4.00 ms, measured 5.00 "
            "ms (worst: seq 7 at +1.500 s)\n"
            "BROKEN   channel /sensor/imu: max_lost 0, measured 2\n"
            "BROKEN   channel /sensor/imu: min_rate_hz 100, measured 99.5\n"
            "BROKEN   task plan[0]: wait max 2.00 us, measured 3.00 us (worst "
            "at +0.000 s)\n"
            "FAIL: 4 broken, 1 held\n");
}

TEST(CheckTest, WhatCannotBeShownToHoldFails) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(channel { name: "/sensor/imv" max_lost: 9 })",
       "matches nothing in the trace. Did you mean '/sensor/imu'?"},
      {R"(chain { name: "/skewed,/x" latency { max: "1s" } })",
       "There is no channel /x."},
      {R"(channel { name: "/sensor/unread" max_lost: 0 })", "no such figure"},
      {R"(task { name: "*" run_time { max: "1s" } })", "no such figure"},
      {R"(channel { name: "/dropped" max_lost: 2 })", "3 more messages may"},
      {R"(channel { name: "/skewed" latency { max: "1s" } })", "clock"}};
  for (const auto& [budget, cause] : cases) {
    EXPECT_THAT(Check(budget),
                AllOf(HasSubstr(cause),
                      HasSubstr("FAIL: 0 broken, 0 held, 1 cannot be shown")));
  }
  EXPECT_EQ(
      Check(R"(channel { name: "*" max_lost: 0 })", ""),
      "UNSHOWN  the budget cannot be shown. The trace has no events to check.\n"
      "FAIL: 0 broken, 0 held, 1 cannot be shown\n");
}

TEST(CheckTest, NoLimitPassesOnAnEstimateAndOnlyALowerBoundBreaksOne) {
  const char* const report = R"(
    events: 1
    chains { name: "/a,/b"  estimated: true  lower_bound: true
             latency { count: 100  p50_ns: 2000000 } }
    chains { name: "/c,/d"  estimated: true
             latency { count: 100  p50_ns: 2000000 } })";
  EXPECT_THAT(Check("chain { name: '*' latency { p50: '1s' } "
                    "max_unseen_percent: 100 }",
                    report),
              HasSubstr("FAIL: 0 broken, 0 held, 2 cannot be shown"));
  EXPECT_THAT(Check("chain { name: '*' latency { p50: '1ms' } }", report),
              AllOf(HasSubstr("BROKEN   chain /a,/b"),
                    HasSubstr("UNSHOWN  chain /c,/d")));
}

TEST(CheckTest, AGlobSkipsTheMatchesThatLackTheFigure) {
  EXPECT_EQ(Check(R"(channel { name: "/sensor/*" max_lost: 5 })"),
            "skipped  channel /sensor/unread: max_lost 5, but the trace has no "
            "such figure\nPASS: 0 broken, 1 held, 1 skipped\n");
}

TEST(CheckTest, ANameFilterHidesRulesButNeverAllOfThem) {
  const char* const budget = R"(channel { name: "/sensor/imu" max_lost: 0 }
                                task { name: "*" max_load_percent: 90 })";
  EXPECT_EQ(Check(budget, kReport, {"p*"}), "PASS: 0 broken, 1 held\n");
  EXPECT_EQ(
      Check(budget, kReport, {"absent"}),
      "UNSHOWN  the budget cannot be shown. --name leaves no limit to check.\n"
      "FAIL: 0 broken, 0 held, 1 cannot be shown\n");
}

TEST(CheckTest, FollowsNamedChainsThatExistAndSuggestedOnesThatMatch) {
  const auto rules = Read(R"(
    chain { name: "/dropped,/skewed" latency { max: "1s" } }
    chain { name: "/dropped,/absent" latency { max: "1s" } }
    chain { name: "/sensor/*" latency { max: "1s" } })");
  EXPECT_EQ(ChainsToCheck(rules.value(), Parsed(kReport)),
            (std::vector<std::vector<std::string>>{
                {"/dropped", "/skewed"}, {"/sensor/imu", "/dropped"}}));
}

TEST(BudgetTest, ReadsFilesAsEditorsSaveThem) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    EXPECT_EQ(Check("\xEF\xBB\xBF# Límites" + end + end +
                    "channel: {name: '*imu', max_lost: 2; # few" + end +
                    "\tlatency {p99: '5000 µs'}}"),
              "PASS: 0 broken, 2 held\n");
  }
}

TEST(BudgetTest, ErrorsGiveTheLineAndWhatToDo) {
  const std::pair<std::string, const char*> cases[] = {
      {"channel { name: 'a' latency { p99: 5ms } }", "take quotes"},
      {"channel { name: 'a' latency { p99: '5' } }", "must be a duration"},
      {"channel { name: 'a' latency { p99: '1,5ms' } }", "must be a duration"},
      {"channel { name: 'a' latency { p99: '-1s' } }", "below zero"},
      {"channel { name: 'a' latency: '5ms' }", "in braces"},
      {"channel { name: 'a' latency { } }", "latency sets no limit"},
      {"channel { name: 'a' max_lots: 1 }", "Did you mean 'max_lost'?"},
      {"channels { name: 'a' max_lost: 1 }", "Did you mean 'channel'?"},
      {"channel { name: “a” max_lost: 1 }", "straight quotes"},
      {"channel { name: 'a' min_rate_hz: nan }", "must be a number"},
      {"channel { name: 'a' }", "sets no limit"},
      {"task { name: 'a' max_unseen_percent: 5 }", "sets no limit"},
      {"task { name: 'a' max_unseen_percent: 101 }", "from 0 to 100"},
      {"channel { max_lost: 1 }", "needs a name"},
      {"chain { name: 'a' latency { max: '1s' } }", "two or more channels"},
      {"// A comment", "Comments begin with #"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(ErrorIn("# Budget\n" + line),
                AllOf(StartsWith(":2: "), HasSubstr(cause)));
  }
  EXPECT_THAT(ErrorIn("format_version: 2"), StartsWith(": has format_version"));
  EXPECT_THAT(ErrorIn("# Nothing\n"), StartsWith(": has no rules"));
  EXPECT_THAT(ErrorIn(std::string("\xFF\xFE#\0", 4)),
              StartsWith(": is not UTF-8"));
  EXPECT_THAT(ErrorIn(std::string(2 << 20, ' ')), StartsWith(": is larger"));
}

}  // namespace

}  // namespace apollo::cyber::perf
