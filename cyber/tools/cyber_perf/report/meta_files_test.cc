// What only .meta files tell: parts, dropped events, clock steps and marks.

#include <string>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::HasSubstr;

constexpr int64_t kPeriod = 10 * kMs;

// The two ends of a channel on which seq n goes out at n periods and takes
// 1 ms, by a clock that is `offset_ns` ahead.
TestTrace Sends(int first, int last, int64_t offset_ns = 0) {
  TestTrace trace(first * kPeriod + offset_ns);
  for (int seq = first; seq <= last; ++seq) {
    trace.Send("/a", seq, seq * kPeriod + offset_ns);
  }
  return trace;
}

TestTrace Receipts(int first, int last, int64_t offset_ns = 0) {
  TestTrace trace(first * kPeriod + offset_ns);
  for (int seq = first; seq <= last; ++seq) {
    trace.Receive("/a", seq, seq * kPeriod + kMs + offset_ns);
  }
  return trace;
}

std::string Events(const TestTrace& trace) {
  const std::string text = trace.Text();
  return text.substr(text.find('\n') + 1);
}

std::string MetaOf(const std::string& run, int part = 0) {
  return absl::StrCat("format_version: 1 host: 'car' run_id: '", run,
                      "' part: ", part, "\n");
}

TEST(Parts, OfOneProcessAreJoinedWhateverTheirNames) {
  const TestDirectory directory;
  directory.Add("writer", Sends(1, 30), MetaOf("w"));
  directory.Add("z", Receipts(1, 10), MetaOf("r", 0));
  directory.Add("y", Receipts(13, 20), MetaOf("r", 1));
  directory.Add("x", Receipts(21, 30), MetaOf("r", 2));
  const Report report = ReportOn(directory);
  EXPECT_EQ(report.processes_size(), 2);
  const Channel& channel = report.channels(0);
  ASSERT_EQ(channel.readers_size(), 1);
  EXPECT_EQ(channel.received(), 28);
  EXPECT_EQ(channel.lost(), 2);
  EXPECT_EQ(Warnings(report), "");
}

TEST(Ends, OneThatWasNeverClosedIsMissing) {
  const TestDirectory directory;
  directory.Add("0", Sends(1, 10), MetaOf("w", 0) + "closed: false dropped: 3");
  // This is the rest of its buffer, which was recovered elsewhere.
  directory.Add("1", Sends(11, 30),
                MetaOf("w", 1) + "closed: true recovered: true");
  const Report report = ReportOn(directory);
  EXPECT_TRUE(report.files(0).end_missing());
  EXPECT_FALSE(report.files(1).end_missing());
  EXPECT_FALSE(report.completeness().complete());
  EXPECT_THAT(report.completeness().text(),
              HasSubstr("the end is missing from 1 file"));
  EXPECT_THAT(Findings(report), HasSubstr("dropped at least 3 events"));
}

TEST(Programs, AreTheSameWhicheverLauncherStartedThem) {
  const TestDirectory directory;
  for (const int run : {1, 2}) {
    const int64_t begin_ns = run * 1000 * kMs;
    directory.Add(
        absl::StrCat(run),
        TestTrace(begin_ns)
            .Step(SchedPerf::SWAP_IN, "task", begin_ns)
            .Step(SchedPerf::SWAP_OUT, "task", begin_ns + kMs),
        absl::StrCat(MetaOf(absl::StrCat(run)), "process_name: 'mainboard' ",
                     "command: 'mainboard -d a.dag -p mainboard_default_", run,
                     "' program: '", run, "'"));
  }
  const Task task = Named(ReportOn(directory).tasks(), "task");
  EXPECT_EQ(task.total_run_ns(), 2 * kMs);
  EXPECT_EQ(task.programs_size(), 0);
}

TEST(Parts, ARunMaySpanTwo) {
  const TestDirectory directory;
  directory.Add("0", TestTrace().Step(SchedPerf::SWAP_IN, "task", kMs),
                MetaOf("r", 0));
  directory.Add("1",
                TestTrace(2 * kMs).Step(SchedPerf::SWAP_OUT, "task", 4 * kMs,
                                        -1, TaskState::DATA_WAIT),
                MetaOf("r", 1));
  const Task task = Named(ReportOn(directory).tasks(), "task");
  EXPECT_EQ(task.total_run_ns(), 3 * kMs);
  EXPECT_EQ(task.unmatched_swaps(), 0);
}

TEST(Parts, OneThatRotationDeletedIsNotLoss) {
  const TestDirectory directory;
  directory.Add("writer", Sends(1, 30), MetaOf("w"));
  directory.Add("0", Receipts(1, 10), MetaOf("r", 0));
  directory.Add("2", Receipts(21, 30), MetaOf("r", 2));
  const Report report = ReportOn(directory);
  EXPECT_EQ(report.channels(0).lost(), 0);
  EXPECT_EQ(report.channels(0).maybe_lost(), 10);
  EXPECT_THAT(Warnings(report), HasSubstr("lacks 1 part in its middle"));
}

TEST(Drops, AreShownApartFromMessagesThatWereLost) {
  const TestDirectory directory;
  directory.Add("writer", Sends(1, 100), MetaOf("w"));
  directory.Add(
      "reader",
      Receipts(1, 10).Text() + Events(Receipts(16, 60)) +
          Events(Receipts(63, 100)),
      absl::StrCat(MetaOf("r"), "dropped: 5 drops { count: 5 begin_ns: ",
                   TestStamp(105 * kMs), " end_ns: ", TestStamp(155 * kMs),
                   " }"));
  const Report report = ReportOn(directory);
  EXPECT_EQ(report.files(0).dropped() + report.files(1).dropped(), 5);
  EXPECT_EQ(report.channels(0).maybe_lost(), 5);
  EXPECT_EQ(report.channels(0).lost(), 2);
  EXPECT_THAT(Warnings(report), HasSubstr("dropped at least 5 events"));
  EXPECT_THAT(Warnings(report), HasSubstr("cannot tell if they were lost"));
}

TEST(ClockSteps, AreWarnedOfAndKeptOutOfLatenciesAndPeriods) {
  for (const int64_t step_ns : {-2 * kSecond, 2 * kSecond, 3600 * kSecond}) {
    SCOPED_TRACE(step_ns);
    const TestDirectory directory;
    const auto add = [&](const std::string& run, const TestTrace& before,
                         const TestTrace& after) {
      directory.Add(
          run, before.Text() + Events(after),
          absl::StrCat(MetaOf(run), "clock_steps { before_ns: ",
                       TestStamp(500 * kMs + 500 * kUs), " step_ns: ", step_ns,
                       " offset: ", before.Text().size(), " }"));
    };
    // Seq 50 is on its way at the step.
    add("writer", Sends(1, 50), Sends(51, 100, step_ns));
    add("reader", Receipts(1, 49), Receipts(50, 100, step_ns));
    const Report report = ReportOn(directory);
    const Channel& channel = report.channels(0);
    EXPECT_EQ(channel.latency().count(), 100);
    EXPECT_EQ(channel.latency().min_ns(), kMs);
    EXPECT_EQ(channel.latency().max_ns(), kMs);
    EXPECT_EQ(channel.period().min_ns(), kPeriod);
    EXPECT_EQ(channel.period().max_ns(), kPeriod);
    ASSERT_EQ(report.clock_steps_size(), 1);
    EXPECT_EQ(report.clock_steps(0).step_ns(), step_ns);
    EXPECT_THAT(Warnings(report), HasSubstr("A clock step of"));
  }
}

TEST(Marks, KeepTheirTimeAndReason) {
  const TestDirectory directory;
  directory.Add(
      "writer", Sends(1, 10),
      absl::StrCat(MetaOf("w"), "marks { reason: 'hard brake' stamp_ns: ",
                   TestStamp(55 * kMs), " }"));
  const Report report = ReportOn(directory);
  ASSERT_EQ(report.marks_size(), 1);
  EXPECT_EQ(report.marks(0).at_ns(), kTestEpochNs + 55 * kMs);
  EXPECT_EQ(report.marks(0).reason(), "hard brake");
}

}  // namespace
}  // namespace apollo::cyber::perf
