// Reports on traces that Cyber RT wrote. The expected figures are those that
// the traced programs counted, pairing by a writer id in each payload.

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kLidar[] = "/sensor/lidar";
constexpr char kImu[] = "/sensor/imu";
constexpr char kObjects[] = "/perception/objects";
constexpr char kTalker[] = "v10_talker_listener_shm";
constexpr char kIntra[] = "v10_pipeline_intra";
constexpr char kShm[] = "v10_pipeline_shm";
constexpr char kClassic[] = "sched_restored_classic";
constexpr char kApollo5[] = "apollo5_format_choreography";

Report Scenario(const std::string& name, const AnalysisOptions& options = {}) {
  return ReportOn("cyber/tools/cyber_perf/testdata/" + name, options);
}

TEST(RealTraces, ChannelsAreAsTheProgramsCounted) {
  const struct {
    const char* scenario;
    const char* channel;
    int64_t sent, received, p50_ns, max_ns;
  } kTruths[] = {
      {kTalker, "channel/chatter", 7, 4, 190958, 2203894},
      {kIntra, kLidar, 30, 30, 13966, 40647},
      {kIntra, kImu, 300, 300, 14487, 259216},
      {kIntra, kObjects, 30, 30, 10711, 75702},
      {kShm, kLidar, 30, 30, 452158, 2651744},
      {kShm, kImu, 550, 550, 204693, 2216578},
      {kShm, kObjects, 30, 30, 143870, 1156790},
      {kClassic, kLidar, 20, 20, 11111, 25628},
      {kClassic, kImu, 200, 200, 9347, 62618},
      {kClassic, kObjects, 20, 20, 9077, 12363},
      {kApollo5, kLidar, 20, 20, 8075, 17723},
      {kApollo5, kImu, 200, 200, 8896, 39023},
      {kApollo5, kObjects, 20, 20, 12083, 16731},
  };
  for (const auto& truth : kTruths) {
    SCOPED_TRACE(std::string(truth.scenario) + " " + truth.channel);
    const Report report = Scenario(truth.scenario);
    const Channel channel = Named(report.channels(), truth.channel);
    EXPECT_EQ(Warnings(report), "");
    EXPECT_EQ(channel.sent(), truth.sent);
    EXPECT_EQ(channel.received(), truth.received);
    EXPECT_EQ(channel.latency().count(), truth.received);
    EXPECT_EQ(channel.lost(), 0);
    EXPECT_EQ(channel.readers_size(), 1);
    ASSERT_EQ(channel.stages_size(), 2);
    EXPECT_EQ(channel.stages(0).from(), "TRANSMIT_BEGIN");
    EXPECT_EQ(channel.stages(0).to(), "DISPATCH");
    EXPECT_EQ(channel.stages(1).to(), "NOTIFY");
    EXPECT_THAT(channel.stages(0).latency().p50_ns(),
                Within1Percent(truth.p50_ns));
    EXPECT_EQ(channel.stages(0).latency().max_ns(), truth.max_ns);
  }
}

TEST(RealTraces, TasksAreAsTheProgramsCounted) {
  const struct {
    const char* scenario;
    const char* task;
    int64_t runs, total_ns, p50_ns, max_ns;
  } kTruths[] = {
      {kClassic, "/internal/task0", 221, 16813317, 68980, 720382},
      {kClassic, "/internal/task1", 221, 2643609, 2845, 225853},
      {kClassic, "localization_/sensor/imu", 401, 22668885, 50816, 168977},
      {kClassic, "perception_/sensor/lidar", 41, 145088230, 21370, 25082010},
      {kClassic, "planning_/perception/objects", 41, 40182125, 3337, 2010171},
      {kApollo5, "/internal/task0", 220, 13825672, 54192, 719250},
      {kApollo5, "/internal/task1", 220, 3952568, 3596, 172594},
      {kApollo5, "localization_/sensor/imu", 397, 22373319, 101250, 155893},
      {kApollo5, "perception_/sensor/lidar", 41, 141318414, 2735, 25065229},
      {kApollo5, "planning::Lane Follow_/perception/objects", 41, 40193383,
       9789, 2025600},
  };
  for (const auto& truth : kTruths) {
    SCOPED_TRACE(std::string(truth.scenario) + " " + truth.task);
    const Task task = Named(Scenario(truth.scenario).tasks(), truth.task);
    EXPECT_EQ(task.runs(), truth.runs);
    EXPECT_EQ(task.total_run_ns(), truth.total_ns);
    EXPECT_THAT(task.run_time().p50_ns(), Within1Percent(truth.p50_ns));
    EXPECT_EQ(task.run_time().max_ns(), truth.max_ns);
    EXPECT_EQ(task.unmatched_swaps(), 0);
  }
}

TEST(RealTraces, EveryLineButTheOpeningStampIsAnEvent) {
  const Report report = Scenario(kShm);
  std::vector<int64_t> events;
  for (const File& file : report.files()) {
    events.push_back(file.events());
    EXPECT_EQ(file.bad_lines(), 0);
    EXPECT_FALSE(file.truncated());
  }
  EXPECT_THAT(events, ElementsAre(580, 1160, 90));
}

TEST(RealTraces, TheWorstMessageWasSentBeforeItsReaderBegan) {
  const Channel channel = Scenario(kTalker).channels(0);
  EXPECT_EQ(channel.worst().seq(), 4);
  EXPECT_NEAR(channel.rate_hz(), 1, 0.01);
}

TEST(RealTraces, TwoWritersAreToldApart) {
  const Channel imu = Named(Scenario(kShm).channels(), kImu);
  EXPECT_EQ(imu.writers(), 2);
  EXPECT_EQ(imu.unrecorded_sends(), 0);
  EXPECT_EQ(imu.close_calls(), 0);
}

TEST(RealTraces, AnOverflowOfTheEventQueueIsNotLoss) {
  const Report report = Scenario("v10_burst_lossy");
  const Channel burst = Named(report.channels(), "/burst");
  EXPECT_EQ(burst.sent(), 9419);
  EXPECT_EQ(burst.lost(), 0);
  EXPECT_EQ(burst.unrecorded_sends(), 10553);
  EXPECT_EQ(burst.period().count(), 9419 - 1 - 1219);
  EXPECT_THAT(Warnings(report), HasSubstr("10,553 sends left a gap"));
}

TEST(RealTraces, AnActivationHoldsTheCallbackAndTheEmptyRun) {
  const Task task =
      Named(Scenario(kClassic).tasks(), "perception_/sensor/lidar");
  EXPECT_EQ(task.callbacks(), 20);
  EXPECT_EQ(task.wait().count(), 20);
  // One more as the task starts.
  EXPECT_EQ(task.activations(), 21);
  EXPECT_NEAR(task.activation_run_time().p50_ns(), 5 * kMs, 200 * kUs);
}

TEST(RealTraces, OnlyPinnedProcessorsHaveALoad) {
  EXPECT_EQ(Scenario(kClassic).processors_size(), 0);
  const Report report = Scenario(kApollo5);
  ASSERT_EQ(report.processors_size(), 2);
  EXPECT_EQ(report.processors(0).busy_ns(), 22373319 + 141318414);
  EXPECT_EQ(report.processors(1).busy_ns(), 40193383);
}

// Perception takes 5 ms, and 25 ms on seq 7, 17 and 27.
TEST(RealTraces, TheChainIsSuggestedAndShowsTheSlowFrames) {
  AnalysisOptions options;
  options.chains = {{kLidar, kObjects}};
  for (const std::string scenario : {kIntra, kShm, kClassic, kApollo5}) {
    SCOPED_TRACE(scenario);
    const Report report = Scenario(scenario, options);
    ASSERT_EQ(report.suggested_chains_size(), 1);
    EXPECT_THAT(report.suggested_chains(0).channels(),
                ElementsAre(kLidar, kObjects));
    const Chain& chain = report.chains(0);
    EXPECT_EQ(chain.latency().count(), Named(report.channels(), kLidar).sent());
    EXPECT_NEAR(chain.latency().p50_ns(), 5500 * kUs, 600 * kUs);
    EXPECT_NEAR(chain.latency().max_ns(), 26 * kMs, kMs);
    EXPECT_EQ(chain.worst().seq() % 10, 7);
    EXPECT_EQ(chain.lower_bound(), scenario == kIntra || scenario == kShm);
  }
}

TEST(RealTraces, TheFirstFindingIsTheSlowTask) {
  EXPECT_THAT(Scenario(kClassic).findings(0).text(),
              HasSubstr("Task perception_/sensor/lidar is slow now and then"));
}

}  // namespace
}  // namespace apollo::cyber::perf
