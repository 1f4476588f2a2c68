#include "cyber/tools/cyber_perf/top/follower.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

TEST(Follower, ShowsASlowChannelAtItsRateUntilAMessageIsOverdue) {
  const TestDirectory directory;
  TestTrace trace;
  trace.Send("/slow", 1, 0).Send("/slow", 2, 5 * kSecond);
  trace.Send("/slow", 3, 10 * kSecond).Send("/a", 1, 13 * kSecond);
  directory.Add("a", trace);
  Follower follower(directory.path(), {});
  const auto rate_hz = [&] {
    return Named(follower.Poll().value().channels(), "/slow").rate_hz();
  };
  EXPECT_DOUBLE_EQ(rate_hz(), 0.2);
  directory.Append("cyber_perf_a.data",
                   "1\t0\t/a\t2\t" + TestStamp(21 * kSecond) + "\t-\n");
  EXPECT_EQ(rate_hz(), 0);
}

}  // namespace

}  // namespace apollo::cyber::perf
