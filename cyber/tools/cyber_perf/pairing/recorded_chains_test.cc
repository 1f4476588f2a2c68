// Chains whose links were recorded.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/testing/test_car.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

AnalysisOptions Following(const std::vector<std::string>& chain) {
  AnalysisOptions options;
  options.chains = {chain};
  return options;
}

TestTrace Compact() { return TestTrace().SetFormat(TraceFormat::kCompact); }

TEST(RecordedChain, NeedsOnlyItsEndsAndHasAgeAndReaction) {
  const Report report =
      ReportOnAll(TestCar().Traces(), Following({"/lidar", "/cmd"}));
  const Chain chain = Named(report.chains(), "/lidar,/cmd");
  EXPECT_THAT(chain.channels(), ElementsAre("/lidar", "/plan", "/cmd"));
  EXPECT_TRUE(chain.exact());
  EXPECT_EQ(chain.latency().count(), 250);
  EXPECT_EQ(chain.latency().min_ns(), TestCar::kReactionNs);
  EXPECT_EQ(chain.latency().max_ns(), TestCar::kOldestNs);
  EXPECT_EQ(chain.reaction().count(), 50);
  EXPECT_EQ(chain.reaction().max_ns(), TestCar::kReactionNs);
  EXPECT_EQ(Warnings(report), "");
}

TEST(RecordedChain, SplitsEachHopAndTimesItsEnds) {
  const Chain chain =
      ReportOnAll(TestCar().Traces(), Following({"/lidar", "/cmd"})).chains(0);
  const Hop& hop = chain.hops(1);
  EXPECT_EQ(hop.task(), "planner");
  EXPECT_EQ(hop.rule(), "recorded");
  EXPECT_EQ(hop.queue().mean_ns(), TestCar::kQueueNs);
  EXPECT_EQ(hop.work().mean_ns(), TestCar::kWorkNs);
  EXPECT_EQ(hop.transport().mean_ns(), kMs);
  EXPECT_EQ(chain.hops(2).queue().max_ns(), 84 * kMs);
  EXPECT_EQ(chain.first_callbacks(0).task(), "driver");
  EXPECT_EQ(chain.first_callbacks(0).callback_time().mean_ns(), 2 * kMs);
  EXPECT_EQ(chain.last_callbacks(0).task(), "canbus");
  EXPECT_EQ(chain.last_callbacks(0).queue_time().mean_ns(), kMs);
  EXPECT_EQ(chain.last_callbacks(0).callback_time().mean_ns(), 5 * kMs);
}

TEST(RecordedChain, ASkippedInputAgesTheDataAndHasNoReaction) {
  TestCar car;
  car.skipped_frame = 20;
  const Chain chain =
      ReportOnAll(car.Traces(), Following({"/lidar", "/cmd"})).chains(0);
  EXPECT_EQ(chain.latency().max_ns(), TestCar::kOldestNs + 100 * kMs);
  EXPECT_EQ(chain.reaction().count(), 49);
  EXPECT_EQ(chain.hops(1).unused_inputs(), 1);
}

TEST(RecordedChain, TheGraphAndItsMainPathNeedNoFlag) {
  AnalysisOptions options;
  options.main_paths = true;
  const Report report = ReportOnAll(TestCar().Traces(), options);
  std::vector<std::string> edges;
  for (const Edge& edge : report.edges()) {
    edges.push_back(absl::StrCat(edge.from(), " ", edge.to(), " ", edge.task(),
                                 " ", edge.messages()));
  }
  EXPECT_THAT(edges,
              ElementsAre("/lidar /plan planner 50", "/plan /cmd control 250"));
  EXPECT_TRUE(Named(report.chains(), "/lidar,/plan,/cmd").exact());
  // A task that only a send names has no runs to show.
  EXPECT_TRUE(report.tasks().empty());
}

TEST(RecordedChain, OutputsThatNameNoInputAreMissingAndUnseen) {
  TestCar car;
  car.frames_with_causes = 40;
  const Report report =
      ReportOnAll(car.Traces(), Following({"/lidar", "/plan"}));
  const Chain& chain = report.chains(0);
  EXPECT_EQ(chain.latency().count(), 40);
  EXPECT_EQ(chain.unpaired(), 10);
  EXPECT_FALSE(chain.exact());
  EXPECT_DOUBLE_EQ(chain.unseen().share(), 0.2);
  EXPECT_THAT(Warnings(report), HasSubstr("WithCauses()"));
}

TEST(RecordedChain, AHopThatNoOutputNamesIsAnEstimate) {
  TestCar car;
  car.frames_with_causes = 0;
  const Chain chain =
      ReportOnAll(car.Traces(), Following({"/lidar", "/plan"})).chains(0);
  EXPECT_TRUE(chain.estimated());
  EXPECT_FALSE(chain.exact());
  EXPECT_FALSE(chain.lower_bound());
}

TEST(RecordedChain, IsNotExactIfOneStageWroteText) {
  std::vector<TestTrace> traces = TestCar().Traces();
  traces[0].SetFormat(TraceFormat::kText);
  const AnalysisOptions options = Following({"/lidar", "/plan", "/cmd"});
  const Chain chain = ReportOnAll(traces, options).chains(0);
  EXPECT_TRUE(chain.exact());
  EXPECT_EQ(chain.latency().max_ns(), TestCar::kOldestNs);
  traces[2].SetFormat(TraceFormat::kText);
  EXPECT_FALSE(ReportOnAll(traces, options).chains(0).exact());
}

TEST(RecordedChain, DataMayBeFarOlderThanTheHorizon) {
  TestTrace trace = Compact();
  const TestMessage route = {"/route", 1, 1};
  trace.Send(route, 0).Receive(route, kMs);
  for (uint64_t seq = 1; seq <= 60'000; ++seq) {
    trace.Send({"/cmd", 2, seq}, static_cast<int64_t>(seq + 1) * kMs,
               {{route}, "control"});
  }
  const Chain chain = ReportOn(trace, Following({"/route", "/cmd"})).chains(0);
  EXPECT_EQ(chain.latency().count(), 60'000);
  EXPECT_EQ(chain.latency().max_ns(), 60'001 * kMs);
  EXPECT_EQ(chain.reaction().count(), 1);
}

TEST(RecordedChain, ATransportMayOutlastTheHorizon) {
  TestTrace trace = Compact();
  trace.Send({"/a", 1, 1}, kSecond)
      .Receive({"/a", 1, 1}, 7 * kSecond)
      .Send({"/b", 2, 1}, 8 * kSecond, {{{"/a", 1, 1}}})
      .Receive({"/b", 2, 1}, 14 * kSecond);
  const Chain chain = ReportOn(trace, Following({"/a", "/b"})).chains(0);
  EXPECT_EQ(chain.latency().max_ns(), 13 * kSecond);
}

TEST(RecordedChain, DoesNotEndWhereItsLastMessageComesAsHistory) {
  TestTrace trace = Compact();
  trace.Send({"/a", 1, 1}, kMs)
      .Send({"/b", 2, 1}, 3 * kMs, {{{"/a", 1, 1}}})
      .Step(SchedPerf::RT_CREATE, "late_/b", kSecond)
      .Receive({"/b", 2, 1}, kSecond + kMs);
  const Chain chain = ReportOn(trace, Following({"/a", "/b"})).chains(0);
  EXPECT_EQ(chain.latency().max_ns(), 2 * kMs);
}

TEST(RecordedChain, ACauseNeedsNoDispatch) {
  TestTrace trace = Compact();
  trace.Send({"/a", 1, 1}, kMs)
      .Send({"/a", 1, 2}, 2 * kMs)
      .Send({"/b", 2, 1}, 9 * kMs, {{{"/a", 1, 1}}});
  const Chain chain = ReportOn(trace, Following({"/a", "/b"})).chains(0);
  EXPECT_EQ(chain.latency().max_ns(), 8 * kMs);
  EXPECT_TRUE(chain.exact());
}

TEST(RecordedChain, TheSlowestOfSeveralWaysComesFirst) {
  TestTrace trace = Compact();
  const auto send = [&](const TestMessage& message, int64_t at_ns,
                        const std::vector<TestMessage>& causes) {
    trace.Send(message, at_ns, {causes, "t"}).Receive(message, at_ns);
  };
  send({"/a", 1, 1}, kMs, {});
  send({"/slow", 2, 1}, 2 * kMs, {{"/a", 1, 1}});
  send({"/a", 1, 2}, 5 * kMs, {});
  send({"/quick", 3, 1}, 6 * kMs, {{"/a", 1, 2}});
  send({"/z", 4, 1}, 7 * kMs, {{"/slow", 2, 1}, {"/quick", 3, 1}});
  const Report report = ReportOn(trace, Following({"/a", "/z"}));
  ASSERT_EQ(report.chains_size(), 2);
  EXPECT_EQ(report.chains(0).name(), "/a,/z");
  EXPECT_EQ(report.chains(0).latency().max_ns(), 6 * kMs);
  EXPECT_EQ(report.chains(1).name(), "/a,/quick,/z");
  EXPECT_EQ(report.chains(1).latency().max_ns(), 2 * kMs);
}

// The reader `slow` is two messages behind, and `quick` fetches in between.
TEST(TextWithCallbacks, LinksAnOutputToTheFetchOfItsOwnTask) {
  TestTrace trace;
  for (uint64_t seq = 1; seq <= 30; ++seq) {
    const int64_t at_ns = static_cast<int64_t>(seq) * 100 * kMs;
    const TestMessage frame = {"/a", 1, seq};
    trace.Send(frame, at_ns)
        .Receive(frame, at_ns)
        .Callback("quick", frame, at_ns + 5 * kMs, at_ns + 6 * kMs)
        .Step(SchedPerf::NOTIFY_IN, "slow", at_ns + kUs)
        .Run("slow", at_ns + 201 * kMs, at_ns + 211 * kMs, TaskState::READY)
        .Callback("slow", frame, at_ns + 202 * kMs, at_ns + 211 * kMs)
        .Send("/b", seq, at_ns + 210 * kMs)
        .Send("/other", seq, at_ns + 50 * kMs)
        .Receive("/other", seq, at_ns + 50 * kMs);
  }
  const Chain chain = ReportOn(trace, Following({"/a", "/b"})).chains(0);
  EXPECT_EQ(chain.latency().min_ns(), 210 * kMs);
  EXPECT_EQ(chain.hops(1).work().max_ns(), 8 * kMs);
  EXPECT_FALSE(chain.exact());
  EXPECT_FALSE(chain.estimated());
  EXPECT_TRUE(
      ReportOn(trace, Following({"/other", "/b"})).chains(0).estimated());
}

}  // namespace
}  // namespace apollo::cyber::perf
