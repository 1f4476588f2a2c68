#include "cyber/tools/cyber_perf/explain/subject.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

TEST(Subject, KeepsTheSlowestAndAFairSample) {
  Subject subject(Subject::kChain, "", 1023);
  // Lengths rise throughout, and every second one is longer still.
  for (int64_t i = 0; i < 100'000; ++i) {
    const int64_t length_ns = i + i % 2 * 50'000;
    subject.Offer({0, length_ns}, i, Question::Rank{0, length_ns});
  }
  subject.Finish(/*wants_all_dead_ends=*/false);
  ASSERT_EQ(subject.slowest().size(), 12U);
  EXPECT_EQ(subject.slowest().front().seq, 99'999U);
  EXPECT_EQ(subject.slowest().back().seq, 99'977U);
  EXPECT_EQ(subject.sample_count(), 1023);
  EXPECT_NEAR(subject.slowest().front().usual_ns, 75'000, 4000);
}

}  // namespace

}  // namespace apollo::cyber::perf
