// The usages and the stops that pairing publishes.

#include "cyber/tools/cyber_perf/pairing/usage.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Gives the three parts in microseconds.
std::string PartsOf(const std::optional<fact::Usage>& usage) {
  return !usage ? "none"
                : absl::StrCat(
                      usage->cpu_ns / 1e3, "+", usage->preempted_ns / 1e3, "+",
                      usage->blocked_ns / 1e3, usage->is_undivided ? "?" : "");
}

int64_t InMs(int64_t stamp_ns) { return (stamp_ns - kTestEpochNs) / kMs; }

struct Published : Observer {
  explicit Published(TestTrace trace, absl::string_view meta = "",
                     AnalysisOptions options = {}) {
    options.observer = this;
    report = ReportOn(
        TestDirectory().Add("a", trace.SetFormat(TraceFormat::kCompact), meta),
        options);
  }

  void Begin(const Report&, TimeSpan) override {}
  void Add(const fact::Run& run) override {
    runs.push_back(run);
    parts.push_back("run " + PartsOf(run.usage));
  }
  void Add(const fact::CallbackEnd& end) override {
    parts.push_back("callback " + PartsOf(end.usage));
  }
  void Add(const fact::Work& work) override {
    std::string& text = parts.emplace_back("work ");
    if (work.usage && work.usage->handover) {
      const auto& [earlier, wait] = *work.usage->handover;
      absl::StrAppend(&text, PartsOf(earlier), " on ", earlier.thread, ", ",
                      InMs(wait.begin_ns), " to ", InMs(wait.end_ns), ", ");
    }
    text += work.usage ? PartsOf(work.usage->last) : "none";
  }
  void Add(const fact::ServiceCall& call) override {
    calls.push_back(absl::StrCat(call.task, " on ", call.thread));
  }
  void Add(const fact::ProcessStop& stop) override {
    stops.push_back(absl::StrCat(InMs(stop.earliest_ns), " or ",
                                 InMs(stop.span.begin_ns), " to ",
                                 InMs(stop.span.end_ns)));
  }

  Report report;
  std::vector<fact::Run> runs;
  std::vector<std::string> parts;
  std::vector<std::string> calls;
  std::vector<std::string> stops;
};

TestTrace& AddRun(int64_t begin_ns, int64_t end_ns, const OptionalUsage& usage,
                  TestTrace* trace) {
  return trace->Run("t", begin_ns, end_ns, TaskState::READY, -1, usage);
}

std::string DropsAt(int64_t at_ns) {
  return absl::StrCat(
      "dropped: 1 drops { count: 1 begin_ns: ", TestStamp(at_ns),
      " end_ns: ", TestStamp(at_ns + 1), " }");
}

TEST(Usage, ARunHasAllThatWasRecorded) {
  const event::ThreadUsage usage = {kMs, 2 * kMs, 3 * kMs, 77,  4,
                                    5,   6,       1,       true};
  const Published facts(TestTrace().TimerRun(
      "t", 0, kMs, 8 * kMs, kFirstThreadProcessor, usage, 5 * kMs));
  ASSERT_THAT(facts.parts, ElementsAre("run 1000+2000+4000?"));
  const fact::Usage& got = *facts.runs[0].usage;
  EXPECT_EQ(got.ready_ns, 3 * kMs);
  EXPECT_EQ(got.thread, 77u);
  EXPECT_EQ(got.major_faults, 4u);
  EXPECT_EQ(got.first_cpu, 5);
  EXPECT_EQ(got.last_cpu, 6);
  EXPECT_EQ(got.blocked_on, event::BlockedOn::LOCK);
  EXPECT_EQ(facts.runs[0].period_ns, 5 * kMs);
  EXPECT_EQ(facts.report.events(), 3);
}

TEST(Usage, PartsAddUpAndRoundingMakesNoBlockedTime) {
  TestTrace trace;
  AddRun(0, 2345, TestUsage(2345), &trace);
  AddRun(kMs, kMs + 5001, TestUsage(5000), &trace);
  AddRun(2 * kMs, 3 * kMs, TestUsage(600 * kUs, 600 * kUs), &trace);
  AddRun(4 * kMs, 5 * kMs, TestUsage(INT64_MAX, INT64_MAX), &trace);
  AddRun(6 * kMs, 7 * kMs, std::nullopt, &trace);
  EXPECT_THAT(Published(trace).parts,
              ElementsAre("run 2.345+0+0", "run 5.001+0+0", "run 600+400+0",
                          "run 1000+0+0", "run none"));
}

TEST(Usage, NothingIsMeasuredAcrossABlindSpan) {
  TestTrace trace;
  AddRun(kMs, 9 * kMs, TestUsage(kMs), &trace);
  trace.Send({"/a", 1, 1}, 8 * kMs, {{}, "t", 7 * kMs, false, TestUsage(kMs)});
  EXPECT_THAT(Published(trace, DropsAt(5 * kMs)).parts,
              ElementsAre("work none", "run none"));
}

TEST(Usage, WorkDividesAroundItsHandover) {
  TestTrace trace;
  TestWork work = {{}, "t", 10 * kMs, false, TestUsage(kMs, kMs)};
  trace.Send({"/a", 1, 1}, 20 * kMs, work);
  work.handover = {3 * kMs, 2 * kMs, TestUsage(4 * kMs, 0, /*thread=*/7)};
  trace.Send({"/a", 1, 2}, 40 * kMs, work);
  work.handover->waited_ns = UINT64_MAX;
  trace.Send({"/a", 1, 3}, 60 * kMs, work);
  work.work_ns = 0;
  trace.Send({"/a", 1, 4}, 80 * kMs, work);
  EXPECT_THAT(
      Published(trace).parts,
      ElementsAre("work 1000+1000+8000",
                  "work 4000+0+1000 on 7, 35 to 37, 1000+1000+1000",
                  "work 0+0+0 on 7, 50 to 57, 1000+1000+1000", "work none"));
}

TEST(Usage, APlainRunTakesThatOfACallbackWhichNearlyFillsIt) {
  TestTrace trace;
  uint64_t seq = 0;
  const auto add = [&](const char* reader, int64_t run_us,
                       int64_t callback_us) {
    const int64_t at_ns = ++seq * 10 * kMs;
    AddRun(at_ns, at_ns + run_us * kUs, std::nullopt, &trace);
    trace.Callback(reader, {"/a", 1, seq}, at_ns, at_ns + callback_us * kUs,
                   TestUsage(10 * kUs, 20 * kUs));
  };
  add("t", 2000, 1901);
  add("t", 2000, 1900);
  add("t", 64, 40);
  add("t", 65, 40);
  add("other", 41, 40);
  add("t", 40, 41);
  std::vector<std::string> parts;
  for (const fact::Run& run : Published(trace).runs) {
    parts.push_back(PartsOf(run.usage));
  }
  EXPECT_THAT(parts, ElementsAre("109+20+1871", "none", "34+20+10", "none",
                                 "none", "none"));
}

TEST(Usage, SeveralCallbacksOfOneRunAddUp) {
  TestTrace trace;
  AddRun(0, 2 * kMs + kUs, std::nullopt, &trace);
  trace.Callback("t", {"/a", 1, 1}, 0, kMs, TestUsage(kMs));
  trace.Callback("t", {"/b", 1, 1}, kMs, 2 * kMs, TestUsage(0, 400 * kUs));
  EXPECT_THAT(Published(trace).parts,
              ElementsAre("callback 1000+0+0", "callback 0+400+600",
                          "run 1001+400+600"));
}

TEST(Usage, ThatOfAHiddenCallbackGoesToNoOtherEvent) {
  TestTrace trace;
  trace.Callback("r", {"/hidden", 1, 1}, 0, kMs, TestUsage(0, kMs));
  AddRun(2 * kMs, 3 * kMs, TestUsage(kUs), &trace);
  AnalysisOptions options;
  options.name_filter = [](absl::string_view name) { return name == "t"; };
  EXPECT_THAT(Published(trace, "", options).parts, ElementsAre("run 1+0+999"));
}

TEST(Usage, AServiceCallNamesItsCaller) {
  TestTrace trace;
  trace.Send({"s__SRV__REQUEST", 1, 1}, kMs,
             {{}, "t", kMs, false, TestUsage(0, 0, /*thread=*/9)});
  trace.Receive({"s__SRV__RESPONSE", 1, 1}, 2 * kMs);
  EXPECT_THAT(Published(trace).calls, ElementsAre("t on 9"));
}

// The recorder notes at 500 ms that it has not run for 300 to 340 ms.
TestTrace StoppedWithEventsAt(const std::vector<int64_t>& times_ms) {
  TestTrace trace;
  uint64_t seq = 0;
  for (const int64_t ms : times_ms) {
    trace.Send("/a", ++seq, ms * kMs);
  }
  return trace.Stop(500 * kMs, 300 * kMs, 340 * kMs);
}

TEST(Stops, AreNarrowedByTheEventsAroundThem) {
  EXPECT_THAT(Published(StoppedWithEventsAt({100, 600})).stops,
              ElementsAre("160 or 200 to 500"));
  EXPECT_THAT(Published(StoppedWithEventsAt({190, 490, 493, 498, 510})).stops,
              ElementsAre("190 or 200 to 490"));
}

TEST(Stops, AreNoneIfAnotherThreadRanOrMayHave) {
  EXPECT_THAT(Published(StoppedWithEventsAt({100, 350, 600})).stops, IsEmpty());
  EXPECT_THAT(
      Published(StoppedWithEventsAt({100, 600}), DropsAt(350 * kMs)).stops,
      IsEmpty());
}

TEST(Stops, ATimerThatFellDueMeanwhileDoesNotDisproveOne) {
  TestTrace trace = StoppedWithEventsAt({100});
  trace.TimerRun("t", 350 * kMs, 499 * kMs, 501 * kMs);
  EXPECT_THAT(Published(trace).stops, ElementsAre("160 or 200 to 499"));
}

TEST(Stops, ChangeNoCount) {
  const Report report = Published(StoppedWithEventsAt({100, 150})).report;
  EXPECT_EQ(report.events(), 2);
  EXPECT_EQ(report.files(0).events(), 2);
  EXPECT_EQ(InMs(report.end_ns()), 150);
  EXPECT_THAT(report.tasks(), IsEmpty());
  EXPECT_EQ(Warnings(report), "");
}

}  // namespace
}  // namespace apollo::cyber::perf
