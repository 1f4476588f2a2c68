// From traces to verdicts: what must fail, and what must still pass.

#include <filesystem>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/compare/check.h"
#include "cyber/tools/cyber_perf/compare/diff.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr int64_t kPeriod = 100 * kMs;
constexpr char kClosed[] = "closed: true ";

// At 10 Hz, with seq n at n periods.
TestTrace Sending(const char* channel, int first, int last,
                  TestTrace trace = TestTrace()) {
  for (int seq = first; seq <= last; ++seq) {
    trace.Send(channel, seq, seq * kPeriod);
  }
  return trace;
}

TestTrace Receiving(const char* channel, int first, int last,
                    TestTrace trace = TestTrace(), int64_t delay_ns = kMs) {
  for (int seq = first; seq <= last; ++seq) {
    trace.Receive(channel, seq, seq * kPeriod + delay_ns);
  }
  return trace;
}

TestTrace Working(int first, int last, int64_t run_ns,
                  TestTrace trace = TestTrace()) {
  for (int tick = first; tick < last; ++tick) {
    trace.Run("t", tick * kPeriod, tick * kPeriod + run_ns);
  }
  return trace;
}

std::string Span(const char* field, int64_t begin_ns, int64_t end_ns) {
  return absl::StrCat(field, " { begin_ns: ", TestStamp(begin_ns),
                      " end_ns: ", TestStamp(end_ns), " } ");
}

// A drive of 20 s, in which a driver sends on /a from start to end.
class Drive : public testing::Test {
 protected:
  Drive() { Exit("driver", Sending("/a", 1, 200), 200); }

  // `file` is the module's name, and after a '_' whatever makes it unique.
  void Add(const std::string& file, const TestTrace& trace,
           const std::string& meta, const TestDirectory* to = nullptr) {
    const std::string module = file.substr(0, file.find('_'));
    (to != nullptr ? *to : directory_)
        .Add(file, trace,
             absl::StrCat("process_name: 'mainboard' command: 'mainboard -d ",
                          module, ".dag' pid: 7 host: 'car' ", meta));
  }
  void Exit(const std::string& file, TestTrace trace, int tick,
            const std::string& meta = "") {
    Add(file, trace.Close(tick * kPeriod + 5 * kMs), kClosed + meta);
  }

  std::string Check(const std::string& budget) {
    const TestDirectory elsewhere;
    std::ostringstream out;
    const auto rules = ReadBudget(elsewhere.Write("budget", budget));
    PrintVerdicts(CheckTraces(rules.value(), {directory_.path()}, {}, options_)
                      .value()
                      .verdicts,
                  /*with_held=*/false, out);
    return out.str();
  }
  Report Analysis() { return ReportOn(directory_, options_); }

  const TestDirectory directory_;
  AnalysisOptions options_;
};

constexpr char kLatency[] = "channel { name: '/a' latency { max: '2ms' } }";
constexpr char kLoss[] = "channel { name: '/a' max_lost: 0 }";
constexpr char kEverything[] =
    "channel { name: '*' latency { max: '2ms' } period { max: '101ms' } "
    "max_lost: 0 min_rate_hz: 9.9 max_rate_hz: 10.1 }";

auto Passes() { return HasSubstr("PASS"); }
auto IsBroken(const char* text) {
  return AllOf(StartsWith("BROKEN"), HasSubstr(text), HasSubstr("FAIL"));
}
auto CannotBeShown(const char* reason) {
  return AllOf(StartsWith("UNSHOWN"), HasSubstr(reason), HasSubstr("FAIL"));
}

TEST_F(Drive, PassesWithProcessesThatComeAndGoInGoodOrder) {
  Exit("stage", Sending("/b", 8, 192, Receiving("/a", 8, 192)), 192);
  Exit("late", Receiving("/b", 120, 192, TestTrace(12 * kSecond)), 200);
  directory_.Add(
      "tool", Receiving("/a", 50, 70, TestTrace(5 * kSecond)).Close(7100 * kMs),
      "process_name: 'cyber_monitor' host: 'car' closed: true");
  Add("crashes", Receiving("/a", 1, 195), "closed: false");
  EXPECT_THAT(Check(kEverything), Passes());
  EXPECT_THAT(Findings(Analysis()), StartsWith("The slowest channel"));
  EXPECT_THAT(
      Analysis().completeness().text(),
      StartsWith("The trace is incomplete: the end is missing from 1 "));
}

class DriveWithEarlyEnd : public Drive,
                          public testing::WithParamInterface<const char*> {
 protected:
  DriveWithEarlyEnd() {
    TestTrace control = Sending("/b", 1, 40, Receiving("/a", 1, 40));
    const std::string meta = GetParam();
    Add("control",
        meta == "closed: false" ? control : control.Close(4002 * kMs), meta);
  }
};
INSTANTIATE_TEST_SUITE_P(Gate, DriveWithEarlyEnd,
                         testing::Values("closed: true", "closed: false",
                                         "closed: true recovered: true"));

TEST_P(DriveWithEarlyEnd, NamesItFirstAndCountsItsSilence) {
  const Report report = Analysis();
  EXPECT_THAT(report.findings(0).text(), StartsWith("Process control 7 "));
  EXPECT_NEAR(Named(report.channels(), "/b").rate_hz(), 39 / 19.9, 0.01);
  const Channel input = Named(report.channels(), "/a");
  EXPECT_EQ(input.lost() + input.maybe_lost(), 160);
  EXPECT_THAT(Check("channel { name: '/b' min_rate_hz: 9 }"),
              IsBroken("silent from"));
  EXPECT_THAT(Check("channel { name: '/b' period { max: '1s' } }"),
              IsBroken("16.0 s"));
  EXPECT_THAT(Check("channel { name: '/b' max_lost: 9 }"), IsBroken("was due"));
  EXPECT_THAT(Check(kLoss), HasSubstr("FAIL"));

  options_.to = TimeBound{3 * kSecond};
  EXPECT_THAT(Check(kEverything), Passes());
}

TEST_P(DriveWithEarlyEnd, IsNoImprovement) {
  const TestDirectory before;
  Add("driver", Sending("/a", 1, 200), kClosed, &before);
  Add("control",
      Sending("/b", 1, 200, Receiving("/a", 1, 200, TestTrace(), 9 * kMs)),
      kClosed, &before);
  options_.detailed = true;
  const std::vector<Change> changes =
      Diff(ReportOn(before, options_), Analysis(), 0.1);
  EXPECT_THAT(changes,
              testing::Contains(
                  AllOf(testing::Field(&Change::subject, "process control"),
                        testing::Field(&Change::kind, Change::Kind::kWorse))));
  EXPECT_THAT(changes, testing::Each(testing::Field(
                           &Change::kind, Not(Change::Kind::kBetter))));
}

TEST_F(Drive, ARestartLosesOnlyWhatCameInBetween) {
  Add("reader_1", Receiving("/a", 1, 50).Close(5002 * kMs),
      "closed: true recovered: true");
  Exit("reader_2", Receiving("/a", 81, 200, TestTrace(8050 * kMs)), 200);
  EXPECT_THAT(Check(kLoss), IsBroken("measured 30"));
  EXPECT_THAT(Findings(Analysis()), HasSubstr("ran again after 3.05 s"));
}

TEST_F(Drive, AReaderThatOnlyItsClosingStampShowsAliveHasGoneDeaf) {
  Exit("reader", Receiving("/a", 1, 40), 200);
  EXPECT_THAT(Check(kLoss), IsBroken("measured 160"));
  EXPECT_THAT(Check(kLatency),
              CannotBeShown("stopped reaching process reader 7"));

  const std::string path = directory_.path() + "/cyber_perf_reader.data";
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  EXPECT_THAT(Check(kLoss), IsBroken("measured 160"));
}

TEST_F(Drive, MessagesBeyondTheHorizonAreNeitherLostNorQuick) {
  Exit("quick", Receiving("/a", 1, 200), 260);
  Exit("slow", Receiving("/a", 1, 200, TestTrace(), 6 * kSecond), 260);
  EXPECT_THAT(Check(kLatency), CannotBeShown("--horizon"));
  options_.horizon_ns = 7 * kSecond;
  EXPECT_THAT(Check(kLatency), IsBroken("6.00 s"));
}

TEST_F(Drive, EachKindOfBlindSpanNeedsAnAllowance) {
  const TestTrace reader = Receiving("/a", 121, 200, Receiving("/a", 1, 100));
  const std::pair<std::string, const char*> cases[] = {
      {"dropped: 20 " + Span("drops", 10050 * kMs, 12050 * kMs),
       "dropped events"},
      {Span("pauses", 10050 * kMs, 12050 * kMs), "paused its recording"}};
  for (const auto& [meta, reason] : cases) {
    Exit("reader", reader, 200, meta);
    EXPECT_EQ(Named(Analysis().channels(), "/a").lost(), 0);
    EXPECT_THAT(Check(kLatency), CannotBeShown(reason));
    EXPECT_THAT(Check(kLoss), CannotBeShown("20 more messages may be lost"));
    EXPECT_THAT(Check("channel { name: '/a' min_rate_hz: 9.9 max_lost: 20 }"),
                Passes());
    const std::string rule =
        "channel { name: '/a' latency { max: '2ms' } max_lost: 0 "
        "max_unseen_percent: ";
    EXPECT_THAT(Check(rule + "10 }"), Passes());
    EXPECT_THAT(Check(rule + "9 }"), HasSubstr("2 cannot be shown"));
  }
}

TEST_F(Drive, ABlindSpanConcernsOnlyItsOwnProcessAndTime) {
  Exit("reader", Receiving("/a", 1, 200), 200, Span("pauses", 0, kSecond));
  Exit("other", Working(1, 200, kMs), 200, "dropped: 9");
  EXPECT_THAT(Check(kLatency), CannotBeShown("paused"));
  options_.from = TimeBound{2 * kSecond};
  EXPECT_THAT(Check(kLatency), Passes());
}

TEST_F(Drive, WhatTheFilesLackCannotBeShown) {
  const TestTrace whole = Receiving("/a", 1, 200).Close(20005 * kMs);
  const TestTrace half = Receiving("/a", 1, 100);
  const std::tuple<TestTrace, std::string, const char*> cases[] = {
      {whole, "closed: true clock_steps_omitted: 1", "more clock steps"},
      {whole, "closed: true written: 201", "bad or missing"},
      {half, "closed: true written: 200", "bad or missing"},
      {TestTrace(half).Close(10005 * kMs), "closed: true continued: true",
       "lacks parts"},
      {whole, "dropped: many", "unusable"}};
  for (const auto& [trace, meta, reason] : cases) {
    Add("reader", trace, meta);
    EXPECT_THAT(Check(kLatency), CannotBeShown(reason));
    EXPECT_THAT(Check(kLoss), CannotBeShown(reason));
    EXPECT_FALSE(Analysis().completeness().complete());
  }
  Add("reader", whole, "closed: true written: 200 marks_omitted: 3");
  EXPECT_THAT(Check(kLatency), Passes());
  EXPECT_THAT(Warnings(Analysis()), HasSubstr("3 marks"));
}

TEST_F(Drive, AFileThatWasSkippedMayHoldAnything) {
  Exit("reader", Receiving("/a", 1, 200), 200);
  for (const char* name :
       {"cyber_perf_x.data", "cyber_perf_x.data.gz", "cyber_perf_x.meta"}) {
    const std::string path = directory_.Write(name, "pid: 1");
    EXPECT_THAT(Check(kLatency), CannotBeShown(name));
    std::filesystem::remove(path);
  }
  EXPECT_THAT(Check(kLatency), Passes());
}

TEST_F(Drive, ALoadIsThatOfTheTimeSeen) {
  Exit("busy", Working(180, 200, 80 * kMs, TestTrace(18 * kSecond)), 200,
       "part: 9");
  EXPECT_NEAR(Named(Analysis().tasks(), "t").load(), 0.8, 0.005);
  EXPECT_THAT(Warnings(Analysis()), HasSubstr("first 9 parts"));
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 50 }"),
              IsBroken("79.8"));
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 90 }"),
              CannotBeShown("lacks parts"));
}

TEST_F(Drive, TasksOfOneNameAreJudgedForEachProgram) {
  Exit("control", Working(1, 200, 30 * kMs), 200);
  Exit("monitor", Working(1, 200, 40 * kMs), 200);
  const Task task = Named(Analysis().tasks(), "t");
  EXPECT_EQ(task.runs(), 398);
  ASSERT_EQ(task.programs_size(), 2);
  EXPECT_EQ(task.programs(1).program(), "monitor");
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 50 }"), Passes());
  EXPECT_THAT(Check("task { name: 't' run_time { p50: '35ms' } }"),
              IsBroken("task t in monitor"));
}

TEST_F(Drive, EachOfTwoRecordingsMustKeepToTheBudget) {
  constexpr int kLater = 108'000;
  Exit("worker_1", Working(1, 200, 10 * kMs), 200);
  Exit("worker_2",
       Working(kLater, kLater + 200, 80 * kMs, TestTrace(kLater * kPeriod)),
       kLater + 200);
  Exit("driver_2",
       Sending("/a", kLater, kLater + 200, TestTrace(kLater * kPeriod)),
       kLater + 200);
  EXPECT_THAT(Warnings(Analysis()),
              StartsWith("These traces are 2 recordings"));
  EXPECT_THAT(
      Check("channel { name: '/a' min_rate_hz: 9.9 period { max: '101ms' } }"),
      Passes());
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 60 }"),
              IsBroken("in recording 2"));
  options_.to = TimeBound{30 * kSecond};
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 60 } channel { name: "
                    "'/a' min_rate_hz: 9.9 }"),
              Passes());
}

TEST_F(Drive, AnotherMachineOfTheSameNameMayHaveAnotherClock) {
  Exit("driver", Sending("/a", 1, 200), 200, "machine_id: 'one'");
  Exit("near", Receiving("/a", 1, 200), 200, "machine_id: 'one'");
  const auto add_far = [&](int64_t offset_ns) {
    Add("far", Receiving("/a", 1, 200, TestTrace(offset_ns), kMs + offset_ns),
        "closed: true machine_id: 'two'");
  };
  add_far(0);
  EXPECT_THAT(Check(kLatency), CannotBeShown("are taken to agree"));
  options_.clock_offsets.others_agree = true;
  EXPECT_THAT(Check(kEverything), Passes());
  add_far(-3 * kMs);
  EXPECT_THAT(Check(kLatency),
              CannotBeShown("host car (machine two) disagree"));
  EXPECT_THAT(Check(kLoss), Passes());
  add_far(-37 * kSecond);
  EXPECT_THAT(Analysis().findings(0).text(), StartsWith("The clocks of"));
  options_.from = TimeBound{40 * kSecond};
  EXPECT_THAT(Check(kLoss), CannotBeShown("The clocks of"));
}

TEST_F(Drive, AGoodRecordingDoesNotMakeUpForAnother) {
  constexpr int kLater = 108'000;
  Exit("reader_1", Receiving("/a", 1, 200), 200);
  Exit("reader_2",
       Working(kLater, kLater + 200, kMs, TestTrace(kLater * kPeriod)),
       kLater + 200);
  EXPECT_THAT(Check(kLoss), CannotBeShown("matches nothing"));
  Exit("driver_2",
       Sending("/a", kLater, kLater + 200, TestTrace(kLater * kPeriod)),
       kLater + 200);
  EXPECT_THAT(Check(kLoss), CannotBeShown("no such figure"));
}

TEST_F(Drive, ASystemThatDiesAsAWholeAndIsRespawnedIsOneRecording) {
  Exit("driver", Sending("/a", 1, 200), 200, "recovered: true");
  Exit("driver_2", Sending("/a", 300, 400, TestTrace(30 * kSecond)), 400);
  EXPECT_THAT(Findings(Analysis()), StartsWith("Process driver 7 died"));
  EXPECT_THAT(Check("channel { name: '/a' period { max: '1s' } }"),
              IsBroken("10.0 s"));
}

TEST_F(Drive, AReaderThatWasMadeMustHearSomething) {
  Exit("sound", Receiving("/a", 1, 200), 200);
  const auto add_reader = [&](int64_t created_ns, int first_seq) {
    TestTrace reader = Receiving("/a", first_seq, 200);
    Exit("other", reader.Step(SchedPerf::RT_CREATE, "my_node_/a", created_ns),
         200);
  };
  add_reader(14 * kSecond, 150);
  EXPECT_THAT(Check(kLoss), Passes());
  for (const int first_seq : {150, 201}) {
    add_reader(0, first_seq);
    EXPECT_THAT(Check(kLoss), CannotBeShown("received nothing"));
  }
}

TEST_F(Drive, ALoadCountsThePartOfARunThatLiesInTheRange) {
  Exit("busy", TestTrace().Run("t", kSecond, 9 * kSecond), 200);
  options_.from = TimeBound{2 * kSecond};
  options_.to = TimeBound{12 * kSecond};
  EXPECT_THAT(Check("task { name: 't' max_load_percent: 50 }"),
              IsBroken("measured 70"));
}

TEST_F(Drive, SubfoldersAreRead) {
  Exit("sound", Receiving("/a", 1, 200), 200);
  std::filesystem::create_directories(directory_.path() + "/ecu/planning");
  std::filesystem::create_directory_symlink("..",
                                            directory_.path() + "/ecu/up");
  directory_.Write("ecu/planning/cyber_perf_lossy.data",
                   Receiving("/a", 6, 200, Receiving("/a", 1, 3)).Text());
  EXPECT_THAT(Check(kLoss), IsBroken("measured 2\n"));
}

TEST_F(Drive, ASilenceCountsInARangeThatCutsIt) {
  TestTrace writer = Sending("/b", 1, 50);
  for (int seq = 51; seq <= 100; ++seq) {
    writer.Send("/b", seq, (seq + 100) * kPeriod);
  }
  Exit("writer", writer, 200);
  const char* const budget = "channel { name: '/b' period { max: '1s' } }";
  for (const auto& [from, to] : {std::pair{2, 12}, {8, 18}, {6, 13}}) {
    options_.from = TimeBound{from * kSecond};
    options_.to = TimeBound{to * kSecond};
    EXPECT_THAT(Check(budget), IsBroken("measured 7."));
  }
}

TEST_F(Drive, WhatNeverEndedCountsAsOneMoreSample) {
  TestTrace stuck = Working(1, 20, kMs, Sending("/b", 0, 20));
  stuck.Step(SchedPerf::SWAP_IN, "t", 2 * kSecond)
      .Step(SchedPerf::NOTIFY_IN, "t", 3 * kSecond)
      .Step(SchedPerf::NOTIFY_IN, "starves", kSecond);
  Exit("stuck", stuck, 200);
  const std::pair<const char*, const char*> cases[] = {
      {"channel { name: '/b' min_rate_hz: 9 }", "0.9998 (silent from +2"},
      {"channel { name: '/b' period { p99: '1s' } }", "18.0 s"},
      {"channel { name: '/b' period { mean: '0.9s' } }", "953 ms"},
      {"task { name: 't' run_time { max: '1s' } }", "18.0 s"},
      {"task { name: 't' wait { max: '1s' } }", "17.0 s"},
      {"task { name: 't' max_load_percent: 50 }", "measured 90.1"},
      {"task { name: 'starves' wait { p50: '1s' } }", "19.0 s"},
      {"task { name: 'starves' activation_time { max: '1s' } }", "19.0 s"}};
  for (const auto& [budget, figure] : cases) {
    EXPECT_THAT(Check(budget), IsBroken(figure));
  }
  const char* const lenient = "task { name: 't' run_time { max: '19s' } }";
  EXPECT_THAT(Check(lenient), Passes());
  Add("stuck", Sending("/c", 1, 200, stuck), "closed: false");
  EXPECT_THAT(Check(lenient), CannotBeShown("for how long"));
}

TEST_F(Drive, AChannelThatBeginsLateHasNoRateForTheTimeBefore) {
  Exit("slow", Sending("/b", 100, 200), 200);
  const char* const budget = "channel { name: '/b' min_rate_hz: 9 }";
  EXPECT_THAT(Check(budget), CannotBeShown("--from"));
  options_.from = TimeBound{10 * kSecond};
  EXPECT_THAT(Check(budget), Passes());
}

TEST_F(Drive, AServiceHasNoSendsToMiss) {
  Exit("server",
       Receiving("/map__SRV__REQUEST", 1, 200, Receiving("/a", 1, 200)), 200);
  EXPECT_THAT(Check(kEverything), Passes());
  Exit("orphan", Receiving("/untraced", 1, 200), 200);
  EXPECT_THAT(Check(kEverything), CannotBeShown("Add the writer's trace"));
}

}  // namespace

}  // namespace apollo::cyber::perf
