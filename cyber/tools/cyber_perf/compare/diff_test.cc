#include "cyber/tools/cyber_perf/compare/diff.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace apollo::cyber::perf {

namespace {

using Kind = Change::Kind;

Distribution Summary(std::vector<int64_t> samples) {
  std::sort(samples.begin(), samples.end());
  Distribution values;
  values.set_count(static_cast<int64_t>(samples.size()));
  values.set_min_ns(samples.front());
  values.set_p50_ns(samples[(samples.size() - 1) / 2]);
  values.set_p99_ns(samples[(samples.size() * 99 - 1) / 100]);
  values.set_max_ns(samples.back());
  for (const int64_t sample : samples) {
    const int64_t width = int64_t{1} << (std::ilogb(sample) - 3);
    const int64_t low = sample / width * width;
    if (values.histogram().empty() ||
        values.histogram().rbegin()->low_ns() != low) {
      values.add_histogram()->set_low_ns(low);
    }
    Distribution::Bucket& bucket = *values.mutable_histogram()->rbegin();
    bucket.set_high_ns(low + width - 1);
    bucket.set_count(bucket.count() + 1);
  }
  return values;
}

class DiffTest : public testing::Test {
 protected:
  // Returns random latencies with a long tail.
  std::vector<int64_t> Draw(int count, double median_ns) {
    std::lognormal_distribution<double> latency(std::log(median_ns), 0.6);
    std::vector<int64_t> samples(count);
    std::generate(samples.begin(), samples.end(),
                  [&] { return std::llround(latency(random_)); });
    return samples;
  }

  static Channel& Add(Report* report, const std::string& name,
                      const std::vector<int64_t>& latencies) {
    Channel& channel = *report->add_channels();
    channel.set_name(name);
    channel.set_received(static_cast<int64_t>(latencies.size()));
    *channel.mutable_latency() = Summary(latencies);
    return channel;
  }

  std::vector<std::string> Changes(Kind kind) const {
    std::vector<std::string> found;
    for (const Change& change : Diff(before_, after_, 0.1)) {
      if (change.kind == kind) {
        found.push_back(change.subject + " " + change.figure);
      }
    }
    return found;
  }

  std::mt19937 random_{1};
  Report before_;
  Report after_;
};

using Names = std::vector<std::string>;

TEST_F(DiffTest, ChanceIsSeldomCalledReal) {
  for (int i = 0; i < 200; ++i) {
    Add(&before_, absl::StrCat(i), Draw(10 + i, 1e6));
    Add(&after_, absl::StrCat(i), Draw(10 + i, 1e6));
  }
  EXPECT_LE(Changes(Kind::kWorse).size() + Changes(Kind::kBetter).size(), 2U);
  EXPECT_GT(Changes(Kind::kNoise).size(), 200U);
}

TEST_F(DiffTest, ASlowerTailIsRealOnlyWithEnoughSamples) {
  for (const int count : {50, 2000}) {
    std::vector<int64_t> samples(count, 1'000'000);
    Add(&before_, absl::StrCat(count), samples);
    std::fill_n(samples.begin(), count / 50, 30'000'000);
    Add(&after_, absl::StrCat(count), samples);
  }
  EXPECT_EQ(Changes(Kind::kWorse), Names{"channel 2000 latency p99"});
  EXPECT_EQ(Changes(Kind::kNoise),
            (Names{"channel 2000 latency max", "channel 50 latency p99",
                   "channel 50 latency max"}));
}

TEST_F(DiffTest, LossComesFirstAndThenTheMostTime) {
  const auto steady = [](int64_t ns) { return std::vector<int64_t>(100, ns); };
  Add(&before_, "a", steady(10'000));
  Add(&after_, "a", steady(50'000));
  Add(&before_, "b", steady(8'400'000));  // Both times lie in one bucket.
  Add(&after_, "b", steady(9'400'000));
  Add(&before_, "c", steady(500));
  Add(&after_, "c", steady(1500)).set_lost(30);
  Add(&before_, "d", steady(50'000));
  Add(&after_, "d", steady(10'000));
  Add(&before_, "gone", steady(1000));
  EXPECT_EQ(
      Changes(Kind::kWorse),
      (Names{"channel c lost", "channel b latency p50", "channel b latency p99",
             "channel a latency p50", "channel a latency p99"}));
  EXPECT_EQ(Changes(Kind::kBetter),
            (Names{"channel d latency p50", "channel d latency p99"}));
  EXPECT_EQ(Changes(Kind::kDifferent), Names{"channel gone in the trace"});
}

TEST_F(DiffTest, AStallThatComesOrGoesIsARealChange) {
  Add(&before_, "a", {1000}).add_readers()->mutable_silence()->set_length_ns(1);
  Add(&after_, "a", {1000}).add_readers();
  Add(&before_, "b", {1000});
  Add(&after_, "b", {1000}).mutable_silence()->set_length_ns(1);
  before_.add_tasks()->set_name("t");
  *after_.add_tasks() = before_.tasks(0);
  after_.mutable_tasks(0)->mutable_unfinished_run()->set_length_ns(1);
  EXPECT_EQ(Changes(Kind::kWorse),
            (Names{"channel b fell silent", "task t unfinished run"}));
  EXPECT_EQ(Changes(Kind::kBetter),
            Names{"channel a stopped reaching a reader"});
}

TEST_F(DiffTest, NamesTheStageThatMovedTheSameFigureTheSameWay) {
  const auto record = [](Report* report, int64_t send_ns, int64_t notify_ns) {
    Channel& channel =
        Add(report, "a", std::vector<int64_t>(5000, send_ns + notify_ns));
    for (const auto& [to, ns] :
         {std::pair{"SEND", send_ns}, {"NOTIFY", notify_ns}}) {
      Stage& stage = *channel.add_stages();
      stage.set_from("X");
      stage.set_to(to);
      *stage.mutable_latency() = Summary({ns});
    }
    return channel.mutable_stages(1)->mutable_latency();
  };
  // A few slow messages gave NOTIFY the mean that moved most.
  record(&before_, 10'000, 20'000)->set_mean_ns(900'000);
  record(&after_, 400'000, 25'000);

  const Change worse = Diff(before_, after_, 0.1).front();
  EXPECT_EQ(worse.figure, "latency p50");
  EXPECT_EQ(worse.remark, "most in X -> SEND");
  EXPECT_EQ(Diff(after_, before_, 0.1).front().remark, "most in X -> SEND");
}

}  // namespace

}  // namespace apollo::cyber::perf
