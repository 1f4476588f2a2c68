// Limits on skips and reactions, and their changes between two runs.

#include <algorithm>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/testing/test_car.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string Check(const std::vector<TestTrace>& traces,
                  const std::string& budget,
                  const AnalysisOptions& options = {}) {
  const TestDirectory directory;
  for (size_t i = 0; i < traces.size(); ++i) {
    directory.Add(absl::StrCat(i), traces[i]);
  }
  const auto rules = ReadBudget(directory.Write("budget.txt", budget));
  EXPECT_TRUE(rules.ok()) << rules.status();
  const auto result =
      CheckTraces(rules.value(), {directory.path()}, {}, options);
  std::ostringstream out;
  PrintVerdicts(result.value().verdicts, /*with_held=*/false, out);
  return out.str();
}

// The reader has a callback for every `step`-th of the first `until` messages.
TestTrace Reading(uint64_t step, uint64_t until = 400) {
  TestTrace trace;
  for (uint64_t seq = 1; seq <= 400; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 10 * kMs;
    trace.Send("/a", seq, at_ns).Receive("/a", seq, at_ns);
    if (seq % step == 0 && seq <= until) {
      trace.Run("r", at_ns, at_ns + kMs, TaskState::READY)
          .Callback("r", {"/a", 1, seq}, at_ns, at_ns + kMs);
    }
  }
  return trace;
}

TEST(SkipLimit, HoldsAtItsValueAndBreaksAbove) {
  for (const std::string rule : {"channel { name: '/a'", "task { name: 'r'"}) {
    EXPECT_THAT(Check({Reading(2)}, rule + " max_skipped: 199 }"),
                StartsWith("PASS"));
    EXPECT_THAT(Check({Reading(2)}, rule + " max_skipped: 198 }"),
                AllOf(StartsWith("BROKEN"), HasSubstr("199 (most by r)")));
  }
}

TEST(SkipLimit, CannotBeShownWithoutCallbacksOrOnceTheyStop) {
  const std::string budget = "channel { name: '/a' max_skipped: 0 }";
  EXPECT_THAT(Check({Reading(1, 0)}, budget), StartsWith("UNSHOWN"));
  EXPECT_THAT(Check({Reading(1, 100)}, budget),
              AllOf(StartsWith("UNSHOWN"), HasSubstr("ran no callback")));
}

TEST(ChainLimits, AgeAndReactionAreJudgedApart) {
  const std::vector<TestTrace> traces = TestCar().Traces();
  const auto check = [&](const char* limits) {
    return Check(traces,
                 absl::StrCat("chain { name: '/lidar,/cmd' ", limits, "}"));
  };
  EXPECT_THAT(check("reaction { max: '163ms' } latency { max: '243ms' }"),
              StartsWith("PASS: 0 broken, 2 held"));
  EXPECT_THAT(check("reaction { max: '162ms' }"), StartsWith("BROKEN"));
  EXPECT_THAT(check("latency { max: '242ms' }"), StartsWith("BROKEN"));
}

TEST(ChainLimits, OutputsWithoutCausesNeedAnAllowance) {
  TestCar car;
  car.frames_with_causes = 45;
  const std::string rule = "chain { name: '/lidar,/plan' latency { max: '1s' }";
  EXPECT_THAT(Check(car.Traces(), rule + "}"), StartsWith("UNSHOWN"));
  EXPECT_THAT(Check(car.Traces(), rule + "max_unseen_percent: 10 }"),
              StartsWith("PASS"));
}

// A timer sends /z 2 ms after each of 200 messages on /a. `cause` gives the seq
// that it names, or 0 for none.
TestTrace Answering(const std::function<uint64_t(uint64_t)>& cause) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact);
  for (uint64_t seq = 1; seq <= 200; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 100 * kMs;
    TestWork work = {{}, "timer", kMs};
    if (cause(seq) != 0) {
      work.causes = {{"/a", 1, cause(seq)}};
    }
    trace.Send({"/a", 1, seq}, at_ns)
        .Receive({"/a", 1, seq}, at_ns + kUs)
        .Send({"/z", 2, seq}, at_ns + 2 * kMs, work);
  }
  return trace;
}

constexpr char kQuickAge[] = "chain { name: '/a,/z' latency { max: '2ms' } }";

TEST(ChainLimits, AReactionCannotBeShownOnceNoInputHasOne) {
  const std::string budget = "chain { name: '/a,/z' reaction { max: '2ms' } }";
  const auto until = [](uint64_t last) {
    return Answering([=](uint64_t seq) { return std::min(seq, last); });
  };
  EXPECT_THAT(Check({until(198)}, budget), StartsWith("PASS"));
  EXPECT_THAT(Check({until(10)}, budget), HasSubstr("No input after +1.000 s"));
}

TEST(ChainLimits, ARangeDoesNotHideOlderDataThatIsUsedInIt) {
  AnalysisOptions options;
  options.from = TimeBound{2 * kSecond};
  const TestTrace trace =
      Answering([](uint64_t seq) { return seq < 150 ? 1 : seq; });
  EXPECT_THAT(Check({trace}, kQuickAge, options), StartsWith("BROKEN"));
}

TEST(ChainLimits, OutputsWhoseInputIsMissingOrLeftOutAreUnseen) {
  EXPECT_THAT(
      Check({Answering([](uint64_t seq) { return seq % 2 ? seq : 999; })},
            kQuickAge),
      AllOf(StartsWith("UNSHOWN"), HasSubstr("whose send the trace lacks")));
  EXPECT_THAT(Check({Answering([](uint64_t seq) { return seq == 1 ? 1 : 0; })},
                    kQuickAge),
              AllOf(StartsWith("UNSHOWN"), HasSubstr("stored copy")));
  EXPECT_THAT(Check({Answering([](uint64_t seq) { return seq > 9 ? seq : 0; })},
                    kQuickAge),
              StartsWith("PASS"));
}

TEST(ChainLimits, WritersWithoutIdsThatShareSeqsAreUnseen) {
  TestTrace writers;
  for (uint64_t seq = 1; seq <= 200; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 100 * kMs;
    writers.Send("/in", seq, at_ns).Send("/in", seq, at_ns + kMs);
  }
  TestTrace reader;
  reader.SetFormat(TraceFormat::kCompact);
  for (uint64_t seq = 1; seq <= 200; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 100 * kMs;
    reader.Receive({"/in", 1, seq}, at_ns + 2 * kMs)
        .Receive({"/in", 2, seq}, at_ns + 3 * kMs)
        .Send({"/z", 3, seq}, at_ns + 4 * kMs, {{{"/in", 2, seq}}, "t"});
  }
  EXPECT_THAT(Check({writers, reader},
                    "chain { name: '/in,/z' latency { max: '1s' } }"),
              AllOf(StartsWith("UNSHOWN"), HasSubstr("Writers without ids")));
}

TEST(ChainLimits, HoldForEveryWayUnlessTheRuleIsDirect) {
  TestTrace trace;
  trace.SetFormat(TraceFormat::kCompact)
      .Send({"/a", 1, 1}, kMs)
      .Send({"/b", 2, 1}, 2 * kMs, {{{"/a", 1, 1}}})
      .Send({"/a", 1, 2}, 101 * kMs)
      .Send({"/z", 3, 1}, 102 * kMs, {{{"/a", 1, 2}, {"/b", 2, 1}}});
  const std::string rule = "chain { name: '/a,/z' latency { max: '2ms' }";
  EXPECT_THAT(Check({trace}, rule + "}"),
              StartsWith("BROKEN   chain /a,/b,/z"));
  EXPECT_THAT(Check({trace}, rule + "direct: true }"), StartsWith("PASS"));
}

TEST(FlowDiff, NewSkipsAreTheFirstChange) {
  const std::vector<Change> changes =
      Diff(ReportOn(Reading(1)), ReportOn(Reading(2)), 0.1);
  EXPECT_EQ(changes[0].kind, Change::Kind::kWorse);
  EXPECT_EQ(changes[0].subject, "reader r of /a");
  EXPECT_EQ(changes[0].figure, "skipped");
}

}  // namespace
}  // namespace apollo::cyber::perf
