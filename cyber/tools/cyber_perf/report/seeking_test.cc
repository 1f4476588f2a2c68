#include "cyber/tools/cyber_perf/report/seeking.h"

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/message_differencer.h"
#include "gtest/gtest.h"

#include "cyber/tools/cyber_perf/report/explain.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::HasSubstr;

constexpr int64_t kHorizonNs = 500 * kMs;
constexpr int64_t kLengthNs = 60 * kSecond;
constexpr int64_t kPeriodNs = 100 * kMs;

enum class Fault {
  kNone,
  kDeafReader,
  kSilentWriter,
  kHungTask,
  kStalledCallbacks,
  kBacklog,
  kLongRun,
  kLongGap,
  kReaderNeverHears,
  kLateWorkerStops,
  kDeath,
  kTimerFallsBehind,
  kSlowWriterStops,
  kCount
};

// A timer in one process sends /scan, from which a second process makes /plan
// for a third. There is also a slow channel, and a map that is sent once.
class Robot {
 public:
  Robot(Fault fault, int64_t fault_ns) : fault_(fault), fault_ns_(fault_ns) {
    planner_.Step(SchedPerf::RT_CREATE, "planner_/scan", kMs);
    sensor_.Send({"/map", 1, 1}, 20 * kMs);
    planner_.Receive({"/map", 1, 1}, 21 * kMs);
    if (fault == Fault::kReaderNeverHears) {
      control_.Step(SchedPerf::RT_CREATE, "control_/scan", kMs);
    }
    for (int64_t at_ns = kPeriodNs; at_ns < kLengthNs; at_ns += kPeriodNs) {
      Tick(at_ns);
    }
  }

  void WriteTo(const TestDirectory& directory, TraceFormat format) {
    directory.Add("sensor", sensor_.Close(kLengthNs).SetFormat(format));
    directory.Add("planner", planner_.Close(kLengthNs).SetFormat(format));
    if (fault_ != Fault::kDeath) {
      control_.Close(kLengthNs);
    }
    directory.Add("control", control_.SetFormat(format));
  }

 private:
  bool Has(Fault fault, int64_t at_ns, int64_t length_ns = kLengthNs) const {
    return fault_ == fault && at_ns >= fault_ns_ &&
           at_ns < fault_ns_ + length_ns;
  }
  int64_t Jitter() { return static_cast<int64_t>(random_() % (300 * kUs)); }

  void Tick(int64_t at_ns) {
    const uint64_t tick = at_ns / kPeriodNs;
    if (tick % 7 == 0) {
      sensor_.Send({"/status", 2, tick / 7}, at_ns + 50 * kMs);
      planner_.Receive({"/status", 2, tick / 7}, at_ns + 51 * kMs + Jitter());
    }
    if (fault_ == Fault::kLateWorkerStops && at_ns >= 3 * kSecond &&
        at_ns < fault_ns_) {
      control_.Send({"/late", 5, tick - 29}, at_ns + 60 * kMs);
    }
    if (fault_ == Fault::kSlowWriterStops && tick % 3 == 0 &&
        at_ns < 2 * kSecond) {
      control_.Send({"/slow", 6, tick / 3}, at_ns + 60 * kMs);
    }
    // Each call of a timer that cannot keep up begins 10 ms later.
    const int64_t late_ns = Has(Fault::kTimerFallsBehind, at_ns + fault_ns_ / 2)
                                ? (at_ns - fault_ns_ / 2) / 10
                                : 0;
    if (at_ns + late_ns < kLengthNs - kPeriodNs) {
      sensor_.TimerRun("watchdog", at_ns, at_ns + late_ns + kUs,
                       at_ns + late_ns + kMs, kFirstThreadProcessor + 1);
    }
    Housekeep(at_ns);
    if (!Has(Fault::kSilentWriter, at_ns) &&
        !Has(Fault::kLongGap, at_ns, 9 * kSecond)) {
      Scan(at_ns);
    }
  }

  void Housekeep(int64_t at_ns) {
    const bool begins = Has(fault_, at_ns, kPeriodNs);
    if (Has(Fault::kHungTask, at_ns) ||
        Has(Fault::kLongRun, at_ns, 6 * kSecond)) {
      planner_.Step(SchedPerf::NOTIFY_IN, "chores", at_ns);
      if (begins) {
        planner_.Step(SchedPerf::SWAP_IN, "chores", at_ns + kUs);
      }
      if (begins && fault_ == Fault::kLongRun) {
        planner_.Step(SchedPerf::SWAP_OUT, "chores", at_ns + 5950 * kMs, -1,
                      TaskState::DATA_WAIT);
      }
      return;
    }
    planner_.Step(SchedPerf::NOTIFY_IN, "chores", at_ns + 70 * kMs)
        .Run("chores", at_ns + 71 * kMs, at_ns + 72 * kMs + Jitter());
  }

  void Scan(int64_t at_ns) {
    const TestMessage scan = {"/scan", 3, ++scans_};
    sensor_.TimerRun("lidar", at_ns, at_ns + Jitter(), at_ns + 2 * kMs)
        .Send(scan, at_ns + 1900 * kUs, {{}, "lidar", kMs});
    if (Has(Fault::kDeafReader, at_ns) || random_() % 50 == 0) {
      return;
    }
    const int64_t dispatch_ns = at_ns + 3 * kMs + Jitter();
    planner_.Receive(scan, dispatch_ns);
    if (Has(Fault::kStalledCallbacks, at_ns)) {
      return;
    }
    const int64_t begin_ns = dispatch_ns + Jitter() +
                             (Has(Fault::kBacklog, at_ns) ? 3 * kSecond : 0);
    if (begin_ns > kLengthNs - kPeriodNs) {
      return;
    }
    const int64_t end_ns = begin_ns + 10 * kMs + Jitter();
    const TestMessage plan = {"/plan", 4, ++plans_};
    planner_.Step(SchedPerf::NOTIFY_IN, "planner_/scan", begin_ns - kUs)
        .Run("planner_/scan", begin_ns, end_ns, TaskState::READY)
        .Callback("planner_/scan", scan, begin_ns + kUs, end_ns - kUs)
        .Send(plan, end_ns - 2 * kUs, {{scan}, "planner_/scan", 9 * kMs})
        .Run("planner_/scan", end_ns + kUs, end_ns + 2 * kUs);
    if (!Has(Fault::kDeath, at_ns)) {
      control_.Receive(plan, end_ns + Jitter());
    }
  }

  const Fault fault_;
  const int64_t fault_ns_;
  std::mt19937_64 random_{7};
  TestTrace sensor_, planner_, control_;
  uint64_t scans_ = 0;
  uint64_t plans_ = 0;
};

AnalysisOptions Window(int64_t from_ns, int64_t to_ns) {
  AnalysisOptions options;
  options.horizon_ns = kHorizonNs;
  options.from = {from_ns};
  options.to = {to_ns};
  options.main_paths = true;
  options.causes.emplace();
  return options;
}

AnalysisOptions Seeking(AnalysisOptions options) {
  options.events_worth_seeking = 0;
  return options;
}

// Returns whether it read only an excerpt.
bool ExpectSameAsFullPass(const TestDirectory& directory,
                          const AnalysisOptions& options) {
  const Report full = ReportOn(directory, options);
  const Report sought = ReportOn(directory, Seeking(options));
  google::protobuf::util::MessageDifferencer differencer;
  differencer.IgnoreField(Report::descriptor()->FindFieldByName("excerpt"));
  // Without a .meta file, only reading tells how many events a file has.
  differencer.IgnoreField(File::descriptor()->FindFieldByName("events"));
  differencer.IgnoreField(Completeness::descriptor()->FindFieldByName("text"));
  std::string differences;
  differencer.ReportDifferencesToString(&differences);
  EXPECT_TRUE(differencer.Compare(full, sought)) << differences;
  return sought.has_excerpt();
}

class SeekingTest : public testing::TestWithParam<TraceFormat> {
 protected:
  const TestDirectory directory_;
};

TEST_P(SeekingTest, ASoundSystemNeedsOnlyAnExcerptAtAnyTime) {
  Robot(Fault::kNone, 0).WriteTo(directory_, GetParam());
  for (const int64_t from_ns : {1500 * kMs, 31'234 * kMs,
                                kLengthNs - 2500 * kMs, kLengthNs - kSecond}) {
    SCOPED_TRACE(from_ns);
    EXPECT_TRUE(ExpectSameAsFullPass(directory_,
                                     Window(from_ns, from_ns + 2 * kSecond)));
  }
}

TEST_P(SeekingTest, AFaultCountsHoweverLongBeforeTheWindowItBegan) {
  constexpr int64_t kFaultNs = 25 * kSecond;
  for (int fault = 1; fault < static_cast<int>(Fault::kCount); ++fault) {
    const TestDirectory directory;
    Robot(static_cast<Fault>(fault), kFaultNs).WriteTo(directory, GetParam());
    for (const int64_t after_s : {-1, 3, 20}) {
      SCOPED_TRACE(absl::StrCat("fault ", fault, ", ", after_s, " s after"));
      const int64_t from_ns = kFaultNs + after_s * kSecond;
      ExpectSameAsFullPass(directory, Window(from_ns, from_ns + 2 * kSecond));
    }
  }
}

TEST_P(SeekingTest, AFaultLongAfterTheWindowIsNotRead) {
  Robot(Fault::kDeafReader, 50 * kSecond).WriteTo(directory_, GetParam());
  EXPECT_TRUE(
      ExpectSameAsFullPass(directory_, Window(20 * kSecond, 22 * kSecond)));
}

TEST_P(SeekingTest, ExplainFindsTheSameRunAndSaysWhatItRead) {
  Robot(Fault::kLongRun, 25 * kSecond).WriteTo(directory_, GetParam());
  for (const int64_t at_ns : {10'030 * kMs, 29 * kSecond}) {
    AnalysisOptions options;
    options.horizon_ns = kHorizonNs;
    options.causes = {"", Question{"chores", std::nullopt, std::nullopt},
                      TimeBound{at_ns}};
    const auto full = Explain({directory_.path()}, options);
    const auto sought = Explain({directory_.path()}, Seeking(options));
    ASSERT_TRUE(full.ok() && sought.ok());
    EXPECT_EQ(sought->at_ns(), full->at_ns());
    EXPECT_EQ(sought->total_ns(), full->total_ns());
    EXPECT_THAT(sought->notes(), testing::Contains(HasSubstr("--full-pass")));
  }
}

INSTANTIATE_TEST_SUITE_P(BothFormats, SeekingTest,
                         testing::Values(TraceFormat::kText,
                                         TraceFormat::kCompact));

// Gives the lines of sends on /a, at 10 Hz from `first` to before `end`.
std::string Sends(int first, int end, int64_t offset_ns = 0) {
  std::string text;
  for (int seq = first; seq < end; ++seq) {
    absl::StrAppend(&text, "1\t0\t/a\t", seq, "\t",
                    TestStamp(seq * kPeriodNs + offset_ns), "\t-\n");
  }
  return text;
}

std::string MetaOfPart(int part, int written) {
  return absl::StrCat("format_version: 1 run_id: '1' closed: true part: ", part,
                      " written: ", written, " ");
}

TEST(SeekingTextTest, AStepBackThatNobodyNotedMeansAFullPass) {
  const TestDirectory directory;
  directory.Add("a", TestStamp(0) + "\n" + Sends(1, 3000) +
                         Sends(3000, 6000, -40 * kSecond));
  const AnalysisOptions options = Window(270 * kSecond, 272 * kSecond);
  EXPECT_FALSE(ExpectSameAsFullPass(directory, options));
  EXPECT_EQ(ReportOn(directory, Seeking(options)).channels(0).sent(), 42);
}

TEST(SeekingTextTest, ABadLineInTheExcerptKeepsItsNumber) {
  const TestDirectory directory;
  directory.Add(
      "a", TestStamp(0) + "\n" + Sends(1, 3000) + "junk\n" + Sends(3000, 6000));
  EXPECT_FALSE(
      ExpectSameAsFullPass(directory, Window(299 * kSecond, 301 * kSecond)));
}

TEST(SeekingTextTest, APartThatWasCutAfterItsClosingIsNotCalledWhole) {
  const TestDirectory directory;
  directory.Add("0", TestStamp(0) + "\n" + Sends(1, 3005), MetaOfPart(0, 3099));
  directory.Add("1",
                TestStamp(310 * kSecond) + "\n" + Sends(3100, 9000) +
                    TestStamp(900 * kSecond) + "\n",
                MetaOfPart(1, 5900));
  const AnalysisOptions options = Window(300 * kSecond, 302 * kSecond);
  ExpectSameAsFullPass(directory, options);
  EXPECT_FALSE(ReportOn(directory, Seeking(options)).completeness().complete());
}

TEST(SeekingTextTest, ARestartedProgramMustDoAllThatItDidBefore) {
  for (const bool resumes_b : {true, false}) {
    TestTrace other, before, after(10 * kSecond);
    for (int seq = 1; seq < 600; ++seq) {
      const int64_t at_ns = seq * kPeriodNs;
      other.Send("/other", seq, at_ns);
      TestTrace& run = seq < 100 ? before : after;
      run.Send("/a", seq < 100 ? seq : seq - 99, at_ns);
      if (seq < 100 || resumes_b) {
        run.Send("/b", seq < 100 ? seq : seq - 99, at_ns);
      }
    }
    const TestDirectory directory;
    const std::string meta = "process_name: 'p' program: '1' closed: true ";
    directory.Add("other", other.Close(kLengthNs));
    directory.Add("before", before.Close(9950 * kMs), meta + "run_id: '1'");
    directory.Add("after", after.Close(kLengthNs), meta + "run_id: '2'");
    const Report report =
        ReportOn(directory, Seeking(Window(40 * kSecond, 42 * kSecond)));
    EXPECT_EQ(report.has_excerpt(), resumes_b);
    EXPECT_EQ(Named(report.channels(), "/b").has_silence(), !resumes_b);
  }
}

TEST(SeekingTextTest, AFileSavedOnWindowsIsSoughtInToo) {
  const TestDirectory directory;
  directory.Add("a", "\xef\xbb\xbf" + absl::StrReplaceAll(
                                          TestStamp(0) + "\n" + Sends(1, 6000),
                                          {{"\n", "\r\n"}}));
  EXPECT_TRUE(
      ExpectSameAsFullPass(directory, Window(299 * kSecond, 301 * kSecond)));
}

TEST(SeekingTextTest, ItSeeksAcrossPartsAndNotedClockSteps) {
  const TestDirectory directory;
  const std::string before =
      TestStamp(200 * kSecond) + "\n" + Sends(2000, 3000);
  constexpr int64_t kStepNs = -40 * kSecond;
  directory.Add(
      "0",
      TestStamp(0) + "\n" + Sends(1, 2000) + TestStamp(200 * kSecond) + "\n",
      MetaOfPart(0, 1999));
  directory.Add("1",
                before + Sends(3000, 4000, kStepNs) +
                    TestStamp(400 * kSecond + kStepNs) + "\n",
                absl::StrCat(MetaOfPart(1, 2000), "clock_steps { before_ns: ",
                             TestStamp(299'950 * kMs), " step_ns: ", kStepNs,
                             " offset: ", before.size(), " }"));
  directory.Add("2",
                TestStamp(400 * kSecond + kStepNs) + "\n" +
                    Sends(4000, 6000, kStepNs) +
                    TestStamp(600 * kSecond + kStepNs) + "\n",
                MetaOfPart(2, 2000));
  for (const int64_t from_s : {100, 199, 299, 399, 500}) {
    SCOPED_TRACE(from_s);
    const AnalysisOptions options =
        Window(from_s * kSecond, (from_s + 2) * kSecond);
    EXPECT_TRUE(ExpectSameAsFullPass(directory, options));
    const Report report = ReportOn(directory, Seeking(options));
    EXPECT_EQ(report.channels(0).sent(), 21);
    EXPECT_EQ(report.files(0).events(), 1999);
  }
}

TEST(SeekingTextTest, AFindingsCommandAsksForTheFullPassThatItHad) {
  TestTrace trace;
  for (int64_t at_ns = kPeriodNs; at_ns < kLengthNs; at_ns += kPeriodNs) {
    trace.TimerRun("tick", at_ns, at_ns + (at_ns == 9 * kSecond ? 80 : 0) * kMs,
                   at_ns + (at_ns == 9 * kSecond ? 81 : 1) * kMs);
  }
  AnalysisOptions options;
  options.causes.emplace();
  const Report report = ReportOn(trace, Seeking(options));
  ASSERT_FALSE(report.explanations().empty());
  EXPECT_THAT(report.explanations(0).command(), HasSubstr(" --full-pass "));
}

}  // namespace
}  // namespace apollo::cyber::perf
