#include "cyber/tools/cyber_perf/top/follower.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/testing/test_network.h"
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

TEST(Follower, KeepsUpWithTheClockOfAnotherMachine) {
  // The drift changes after 4 s, so the first estimate does not last.
  const auto offset = [](int64_t ns) {
    return 37 * kSecond + std::max<int64_t>(ns - 4 * kSecond, 0) / 10'000;
  };
  TestNetwork network;
  const int main = network.AddProcess({"main"}, {0, 30 * kSecond});
  network.Connect(main,
                  network.AddProcess({"orin", offset}, {0, 30 * kSecond}));
  const TestDirectory whole;
  network.Write(whole, TraceFormat::kText);
  const TestDirectory directory;
  std::ifstream files[2];
  for (const int i : {0, 1}) {
    files[i].open(absl::StrCat(whole.path(), "/cyber_perf_", i, ".data"));
    directory.Add(std::to_string(i), "",
                  i == 0 ? "host: 'main'" : "host: 'orin'");
  }
  Follower follower(directory.path(), {});
  for (int second = 1; second < 30; ++second) {
    for (const int i : {0, 1}) {
      std::string lines;
      std::string line;
      for (int count = 0; count < 200 && getline(files[i], line); ++count) {
        lines += line + "\n";
      }
      directory.Append(absl::StrCat("cyber_perf_", i, ".data"), lines);
    }
    const Channel out = Named(follower.Poll().value().channels(), "/out");
    if (second < 4 || second > 20) {
      EXPECT_NEAR(out.latency().p50_ns(), 235 * kUs, 50 * kUs) << second;
    }
  }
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
