#include "cyber/tools/cyber_perf/top/follower.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"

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

TEST(Follower, ReadsACompactTraceAsItGrowsByAnyNumberOfBytes) {
  TestTrace trace;
  SendAll(1, 100, &trace);
  const std::string bytes = trace.Compact();
  const TestDirectory directory;
  Follower follower(directory.path(), {});
  int64_t events = 0;
  for (size_t at = 0; at < bytes.size(); at += 7) {
    directory.Append("cyber_perf_a.trace", bytes.substr(at, 7));
    const Report report = follower.Poll().value();
    ASSERT_EQ(Warnings(report), "");
    events += report.events();
  }
  EXPECT_EQ(events, 100);
}

TEST(Follower, EntersALongCompactTraceNearItsEnd) {
  constexpr int kMessages = 60'000;
  TestTrace trace;
  SendAll(1, kMessages, &trace);
  std::vector<std::string> frames = trace.Frames();
  const std::string last = frames.back();
  frames.pop_back();
  const TestDirectory directory;
  directory.Add("a", TraceFormat::kCompact, absl::StrJoin(frames, ""));

  Follower follower(directory.path(), {});
  Report report = follower.Poll().value();
  EXPECT_EQ(Warnings(report), "");
  EXPECT_LT(report.files(0).events(), kMessages * 2 / 3);
  EXPECT_DOUBLE_EQ(Named(report.channels(), "/a").rate_hz(), 100);
  directory.Append("cyber_perf_a.trace", last);
  EXPECT_EQ(Named(follower.Poll().value().channels(), "/a").sent(), 1);
}

}  // namespace

}  // namespace apollo::cyber::perf
