// Chains, on simulated pipelines that know which input each output came from.

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kDeliveryNs = 200 * kUs;

struct Message {
  uint64_t seq;
  int64_t sent_ns;
  // When the message that began the chain was sent.
  int64_t origin_ns;

  int64_t dispatch_ns() const { return sent_ns + kDeliveryNs; }
};

struct Stream {
  std::string channel;
  std::vector<Message> messages;
};

// The time that a stage needs for its n-th output, from 1.
using Work = std::function<int64_t(int)>;

Work Steady(int64_t ns) {
  return [ns](int) { return ns; };
}

Work Spiky(int64_t usual_ns, int64_t spike_ns) {
  return [=](int n) { return n % 50 == 20 ? spike_ns : usual_ns; };
}

// What a process records besides sends and dispatches.
enum class Detail { kNothing, kScheduler, kCallbacks };

class Process {
 public:
  explicit Process(Detail detail = Detail::kScheduler) : detail_(detail) {}

  Stream Sensor(std::string channel, int count, int64_t period_ns) {
    Stream out = {std::move(channel), {}};
    for (int n = 1; n <= count; ++n) {
      Emit(n * period_ns, n * period_ns, &out);
    }
    return out;
  }

  void Receive(const Stream& in) {
    for (const Message& message : in.messages) {
      trace_.Receive(in.channel, message.seq, message.dispatch_ns())
          .Stage(TransPerf::NOTIFY, in.channel, message.seq,
                 message.dispatch_ns() + 9);
    }
  }

  // Cyber RT's reader: a callback for each message in a queue of `depth`, which
  // overwrites its oldest, and one more run to find that queue empty.
  Stream Reader(const std::string& task, const Stream& in, std::string channel,
                size_t depth, const Work& work) {
    Receive(in);
    Stream out = {std::move(channel), {}};
    std::deque<Message> queue;
    auto next = in.messages.begin();
    for (int64_t now_ns = 0; next != in.messages.end();) {
      now_ns = std::max(now_ns, next->dispatch_ns()) + 20 * kUs;
      for (;; now_ns += 2 * kUs) {
        for (; next != in.messages.end() && next->dispatch_ns() <= now_ns;
             ++next) {
          if (detail_ == Detail::kScheduler) {
            trace_.Step(SchedPerf::NOTIFY_IN, task, next->dispatch_ns() + 5);
          }
          queue.push_back(*next);
          if (queue.size() > depth) {
            queue.pop_front();
          }
        }
        if (queue.empty()) {
          break;
        }
        if (detail_ == Detail::kCallbacks) {
          trace_.Stage(TransPerf::CALLBACK, in.channel, queue.front().seq,
                       now_ns);
        }
        const int64_t end_ns = now_ns + work(out.messages.size() + 1);
        Run(task, now_ns, end_ns, TaskState::READY);
        Emit(end_ns - kUs, queue.front().origin_ns, &out);
        queue.pop_front();
        now_ns = end_ns;
      }
      Run(task, now_ns, now_ns + kUs, TaskState::DATA_WAIT);
    }
    return out;
  }

  // Works on the newest message at each tick: as our Timer records that, or on
  // the two tasks of Async's pool.
  Stream Timer(const Stream& in, std::string channel, int64_t period_ns,
               int64_t work_ns, bool on_pool) {
    Receive(in);
    Stream out = {std::move(channel), {}};
    auto newest = in.messages.begin();
    for (int64_t due_ns = newest->dispatch_ns() + 333 * kUs;
         due_ns < in.messages.back().sent_ns; due_ns += period_ns) {
      const int64_t begin_ns = due_ns + 50 * kUs;
      while (newest + 1 != in.messages.end() &&
             newest[1].dispatch_ns() <= begin_ns) {
        ++newest;
      }
      const int turn = out.messages.size() % 2;
      if (on_pool) {
        Run("/internal/task" + std::to_string(turn), begin_ns,
            begin_ns + work_ns, TaskState::DATA_WAIT);
      } else {
        trace_.TimerRun("tick", due_ns, begin_ns, begin_ns + work_ns,
                        kFirstThreadProcessor + turn);
      }
      Emit(begin_ns + work_ns - kUs, newest->origin_ns, &out);
    }
    return out;
  }

  TestTrace& trace() { return trace_; }

 private:
  void Emit(int64_t at_ns, int64_t origin_ns, Stream* out) {
    out->messages.push_back({out->messages.size() + 1, at_ns, origin_ns});
    trace_.Send(out->channel, out->messages.size(), at_ns);
  }

  void Run(const std::string& task, int64_t begin_ns, int64_t end_ns,
           TaskState state) {
    if (detail_ == Detail::kScheduler) {
      trace_.Run(task, begin_ns, end_ns, state);
    }
  }

  const Detail detail_;
  TestTrace trace_;
};

AnalysisOptions Following(std::vector<std::string> channels) {
  AnalysisOptions options;
  options.chains = {std::move(channels)};
  return options;
}

// Ascending.
std::vector<int64_t> TrueLatencies(const Stream& last) {
  std::vector<int64_t> latencies;
  for (const Message& message : last.messages) {
    latencies.push_back(message.dispatch_ns() - message.origin_ns);
  }
  std::sort(latencies.begin(), latencies.end());
  return latencies;
}

// The mean is exact, so a single wrong tie shows.
void ExpectTrueLatencies(const Report& report, const Stream& last) {
  const std::vector<int64_t> truth = TrueLatencies(last);
  const auto count = static_cast<int64_t>(truth.size());
  const Chain& chain = report.chains(0);
  EXPECT_EQ(chain.latency().count(), count);
  EXPECT_EQ(chain.latency().min_ns(), truth.front());
  EXPECT_EQ(chain.latency().max_ns(), truth.back());
  EXPECT_EQ(chain.latency().mean_ns(),
            std::accumulate(truth.begin(), truth.end(), int64_t{0}) / count);
}

void ExpectTruth(const Report& report, const Stream& last) {
  ExpectTrueLatencies(report, last);
  EXPECT_FALSE(report.chains(0).lower_bound());
  EXPECT_EQ(report.chains(0).doubtful(), 0);
  // A stage may work off its queue long after the last input.
  EXPECT_THAT(report.warnings(), testing::Each(HasSubstr("/a fell silent")));
}

// One reader between /a, at 10 Hz for 30 s, and /b.
struct OneStage {
  OneStage(Detail detail, const std::string& task, size_t depth,
           const Work& work) {
    Process process(detail);
    out = process.Reader(task, process.Sensor("/a", 300, 100 * kMs), "/b",
                         depth, work);
    process.Receive(out);
    report = ReportOn(process.trace(), Following({"/a", "/b"}));
  }

  const Hop& hop() const { return report.chains(0).hops(1); }

  Stream out;
  Report report;
};

// A reader's task is named after its channel, and a component's is not.
class StageOfTask : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Chains, StageOfTask,
                         testing::Values("node_/a", "component"));

TEST_P(StageOfTask, ThatIsSlowerThanItsInputSkipsMessages) {
  const OneStage stage(Detail::kScheduler, GetParam(), 1, Steady(253 * kMs));
  ExpectTrueLatencies(stage.report, stage.out);
  // It never catches up, so the trace does not show how deep its queue is.
  EXPECT_THAT(Warnings(stage.report), HasSubstr("fell behind its input"));
  EXPECT_EQ(stage.hop().task(), GetParam());
  EXPECT_EQ(stage.hop().unused_inputs(), 300 - stage.out.messages.size());
}

TEST_P(StageOfTask, ThatSkipsAfterASpikeShowsTheWholeSpike) {
  const OneStage stage(Detail::kScheduler, GetParam(), 1,
                       Spiky(31 * kMs, 250 * kMs));
  ExpectTruth(stage.report, stage.out);
}

TEST_P(StageOfTask, ThatQueuesCountsTheTimeInTheQueue) {
  const OneStage stage(Detail::kScheduler, GetParam(), 50,
                       Spiky(61 * kMs, 650 * kMs));
  ExpectTruth(stage.report, stage.out);
  EXPECT_EQ(stage.hop().rule(), "oldest_unconsumed");
  EXPECT_EQ(stage.hop().unused_inputs(), 0);
}

TEST_P(StageOfTask, WhoseQueueGrowsAllTheWayIsFollowed) {
  const OneStage stage(Detail::kScheduler, GetParam(), 50, Steady(107 * kMs));
  ExpectTruth(stage.report, stage.out);
}

TEST_P(StageOfTask, WhoseDeepQueueOverflowsIsALowerBound) {
  const OneStage stage(Detail::kScheduler, GetParam(), 4, Steady(253 * kMs));
  const Chain& chain = stage.report.chains(0);
  const std::vector<int64_t> truth = TrueLatencies(stage.out);
  EXPECT_LT(chain.latency().p50_ns(), truth[truth.size() / 2] - 200 * kMs);
  EXPECT_TRUE(chain.lower_bound());
  EXPECT_THAT(Warnings(stage.report), HasSubstr("fell behind its input"));
}

TEST(Chains, CallbackStagesTellTheInputWhateverTheQueue) {
  const OneStage stage(Detail::kCallbacks, "", 4, Steady(253 * kMs));
  ExpectTruth(stage.report, stage.out);
  EXPECT_EQ(stage.hop().rule(), "callback");
}

TEST(Chains, WithoutSchedulerEventsTimesAreALowerBound) {
  const OneStage stage(Detail::kNothing, "", 1, Spiky(31 * kMs, 250 * kMs));
  const Chain& chain = stage.report.chains(0);
  EXPECT_LT(chain.latency().max_ns(), 250 * kMs);
  EXPECT_TRUE(chain.lower_bound());
  EXPECT_THAT(Warnings(stage.report), HasSubstr("do not alternate"));
  EXPECT_THAT(Findings(stage.report), HasSubstr("takes at least"));
}

// Each of the two has its own numbers for its sends and its receipts.
TEST(Chains, TwoChannelsThatAreShownAlikeAreNotMixedUp) {
  TestTrace trace;
  for (int n = 1; n <= 100; ++n) {
    const char* channel = n % 2 == 0 ? "/a\x01" : "/a\\x01";
    const int64_t sent_ns = n * 10 * kMs;
    trace.Send(channel, n, sent_ns).Receive(channel, n, sent_ns + kMs);
    trace.Send("/b", n, sent_ns + 2 * kMs);
  }
  const Chain chain = ReportOn(trace, Following({"/a\x01", "/b"})).chains(0);
  EXPECT_EQ(chain.latency().count(), 100);
  EXPECT_EQ(chain.latency().min_ns(), 2 * kMs);
  EXPECT_EQ(chain.latency().max_ns(), 2 * kMs);
}

TEST(Chains, AStageOnATimerTakesTheNewestInputBeforeItsRun) {
  for (const bool on_pool : {false, true}) {
    for (const int64_t period_ns : {33 * kMs, 100 * kMs, 270 * kMs}) {
      SCOPED_TRACE(testing::Message() << on_pool << " " << period_ns);
      Process process;
      const Stream out = process.Timer(process.Sensor("/a", 200, 100 * kMs),
                                       "/b", period_ns, 30 * kMs, on_pool);
      process.Receive(out);
      const Report report = ReportOn(process.trace(), Following({"/a", "/b"}));
      ExpectTruth(report, out);
      EXPECT_EQ(report.chains(0).hops(1).rule(), "newest_before_run");
    }
  }
}

TEST(Chains, ATimerThatAlsoReadsWhatItsInputLeadsToIsAnEstimate) {
  Process sensor, planning, control;
  const Stream lidar = sensor.Sensor("/lidar", 100, 100 * kMs);
  const Stream plan =
      planning.Reader("planning_/lidar", lidar, "/plan", 1, Steady(60 * kMs));
  control.Receive(lidar);
  control.Timer(plan, "/command", 40 * kMs, kMs, false);
  const auto is_estimate = [&](const char* first) {
    return ReportOnAll({sensor.trace(), planning.trace(), control.trace()},
                       Following({first, "/command"}))
        .chains(0)
        .estimated();
  };
  EXPECT_TRUE(is_estimate("/lidar"));
  EXPECT_FALSE(is_estimate("/plan"));
}

// A queueing stage, a skipping one and a timer, each in a process of its own.
class Pipeline : public testing::Test {
 protected:
  Pipeline() {
    Process sensors, perception, planning, control, actuator;
    const Stream lidar = sensors.Sensor("/lidar", 300, 100 * kMs);
    const Stream imu = sensors.Sensor("/imu", 1000, 30 * kMs);
    const Stream objects = perception.Reader(
        "perception_/lidar", lidar, "/objects", 10, Spiky(61 * kMs, 450 * kMs));
    perception.Receive(
        perception.Reader("localization", imu, "/pose", 1, Steady(kMs)));
    const Stream plan =
        planning.Reader("planning", objects, "/plan", 1, Spiky(kMs, 330 * kMs));
    command_ = control.Timer(plan, "/command", 40 * kMs, kMs, false);
    actuator.Receive(command_);
    int number = 0;
    for (Process* process :
         {&sensors, &perception, &planning, &control, &actuator}) {
      directory_.Add(std::to_string(number++), process->trace());
    }
  }

  AnalysisOptions options_ =
      Following({"/lidar", "/objects", "/plan", "/command"});
  const TestDirectory directory_;
  Stream command_;
};

TEST_F(Pipeline, IsFollowedAcrossProcessesAndItsHopsAddUp) {
  const Report report = ReportOn(directory_, options_);
  ExpectTruth(report, command_);
  double shares = 0;
  int64_t means_ns = 0;
  for (const Hop& hop : report.chains(0).hops()) {
    shares += hop.share();
    means_ns += hop.latency().mean_ns();
  }
  EXPECT_NEAR(shares, 1, 1e-9);
  EXPECT_NEAR(means_ns, report.chains(0).latency().mean_ns(), 4);
  EXPECT_THAT(report.findings(0).text(), HasSubstr("The hop to /objects has"));
}

TEST_F(Pipeline, IsFollowedThroughChannelsThatAFilterHides) {
  options_.name_filter = [](absl::string_view) { return false; };
  ExpectTruth(ReportOn(directory_, options_), command_);
}

TEST_F(Pipeline, IsFoundFromItsEndsAlongTheEdgesThatTimingShows) {
  const Report report = ReportOn(directory_, Following({"/lidar", "/plan"}));
  EXPECT_THAT(Named(report.chains(), "/lidar,/plan").channels(),
              ElementsAre("/lidar", "/objects", "/plan"));
  EXPECT_GT(report.chains(0).latency().count(), 0);
}

// Nothing in a text trace shows which channels a timer reads.
TEST_F(Pipeline, IsSuggestedUpToItsTimer) {
  const Report report = ReportOn(directory_);
  std::vector<std::string> names;
  for (const SuggestedChain& chain : report.suggested_chains()) {
    names.push_back(chain.name());
  }
  EXPECT_THAT(names, ElementsAre("/lidar,/objects,/plan", "/imu,/pose"));
}

TEST_F(Pipeline, AHopThatNoProcessMakesIsCountedAsUnpaired) {
  const Report report = ReportOn(directory_, Following({"/lidar", "/command"}));
  EXPECT_EQ(report.chains(0).latency().count(), 0);
  EXPECT_EQ(report.chains(0).unpaired(), command_.messages.size());
  EXPECT_THAT(Warnings(report), HasSubstr("no traced process both reads"));
}

TEST_F(Pipeline, AChannelThatTheTraceLacksIsAnError) {
  const absl::StatusOr<Report> report =
      Analyze({directory_.path()}, Following({"/lidar", "/object"}));
  EXPECT_THAT(report.status().ToString(), HasSubstr("names /object, but"));
}

}  // namespace
}  // namespace apollo::cyber::perf
