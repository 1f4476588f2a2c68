#include "cyber/tools/cyber_perf/render/usage_tables.h"

#include <sstream>
#include <string>

#include "cyber/tools/cyber_perf/render/text_report.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"
#include "cyber/tools/cyber_perf/testing/test_runs.h"

namespace apollo::cyber::perf {
namespace {

using testing::ContainsRegex;
using testing::Not;

std::string TextOf(const TestTrace& trace) {
  std::ostringstream out;
  PrintShortReport(ReportOn(trace), {}, out);
  return out.str();
}

TEST(UsageTables, ShowThePartsAndNoZeroForWhatIsUnknown) {
  TestTrace trace = TestRuns(6 * kMs, TestUsage(kMs, 2 * kMs));
  trace.Run("plain", 0, kMs).Run("some", 0, kMs);
  trace.Run("some", kMs, 2 * kMs, TaskState::READY, -1, TestUsage(kMs));
  trace.Callback("r", {"/a", 1, 1}, 0, 5 * kMs, Undivided(kMs));
  const std::string text = TextOf(trace.Stop(3 * kSecond, kSecond, kSecond));
  for (const char* row :
       {"LOAD +CPU +RUN", "t +100 +60.2% +10.0% ", "plain +1 +0.10% +- ",
        "some +2 +0.20% +>=0.10% ",
        "t( +1.00 ms){2}( +2.00 ms){2}( +3.00 ms){2}\n",
        "r of /a( +1.00 ms){2}( +4.00 ms){2}\n", "OFF CPU MEAN",
        "some .* 50.0%\n", " 1 +1.00 s +\\+2.000 s\n"}) {
    EXPECT_THAT(text, ContainsRegex(row));
  }
}

TEST(UsageTables, ShowWhatTheRunsOfATaskDoNot) {
  EXPECT_THAT(TextOf(TestSleeper()),
              ContainsRegex("t: callbacks( +2.00 ms){2}.*( +8.00 ms){2}\n"));
  EXPECT_THAT(TextOf(TestWorker(4 * kMs, TestUsage(4 * kMs))),
              ContainsRegex("t: handed over( +5.00 ms){2}.* 8.0.%\n"));
  TestTrace whole = TestRuns(kMs, TestUsage(kMs));
  EXPECT_THAT(TextOf(whole.Callback("t", {"/a", 1, 1}, 0, kMs, TestUsage(kMs))),
              Not(ContainsRegex("t: callbacks")));
}

TEST(UsageTables, AreLeftOutIfNothingWasMeasured) {
  EXPECT_THAT(TextOf(TestRuns(kMs, {})),
              Not(ContainsRegex("  CPU|Parts|Stops")));
}

}  // namespace
}  // namespace apollo::cyber::perf
