#include "cyber/tools/cyber_perf/html/report_page.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/testing/test_car.h"
#include "cyber/tools/cyber_perf/testing/test_stack.h"

namespace apollo::cyber::perf {

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

AnalysisOptions ForPage() {
  AnalysisOptions options;
  options.main_paths = options.for_page = true;
  options.causes = {"DIR"};
  return options;
}

// Frame 7 is preempted by `loader` of another process, while `elsewhere` runs
// on another CPU.
Report PreemptedStack() {
  TestStack system;
  system.AddOtherFrames();
  system.AddFrame(7, {100 * kUs, 56 * kMs, TestUsage(6 * kMs, 50 * kMs)});
  const int64_t at_ns = TestStack::DispatchTime(7) + 3 * kMs;
  system.other
      .Run("loader", at_ns, at_ns + 50 * kMs, TaskState::READY, -1,
           TestUsage(50 * kMs, 0, 200, 0))
      .Run("elsewhere", at_ns, at_ns + 50 * kMs, TaskState::READY, -1,
           TestUsage(50 * kMs, 0, 201, 1));
  const TestDirectory directory;
  system.WriteTo(directory);
  return ReportOn(directory, ForPage());
}

const page::Subject& SubjectNamed(const page::Page& page,
                                  absl::string_view title) {
  const auto found = absl::c_find_if(page.subjects(), [&](const auto& subject) {
    return subject.title() == title;
  });
  EXPECT_NE(found, page.subjects().end()) << title;
  return found != page.subjects().end() ? *found
                                        : page::Subject::default_instance();
}

std::string LabelOf(const page::Page& page, int index) {
  const page::Graph::Node& node = page.graph().nodes(index);
  return node.identity_case() == node.kLabel
             ? node.label()
             : page.subjects(node.subject()).title();
}

std::vector<std::string> Arrows(const page::Page& page) {
  std::vector<std::string> arrows;
  for (const page::Graph::Arrow& arrow : page.graph().arrows()) {
    arrows.push_back(LabelOf(page, arrow.from()) +
                     (arrow.guess() ? " ?> " : " > ") +
                     LabelOf(page, arrow.to()));
  }
  return arrows;
}

std::vector<std::string> Figures(const page::Page& page) {
  std::vector<std::string> figures;
  for (const page::Figure& figure : page.figures()) {
    figures.push_back(figure.text() + " " + figure.label());
  }
  return figures;
}

// Returns how many links the tables have.
int ExpectEachLinkToBeHeld(const page::Page& page) {
  int links = 0;
  for (const page::Sheet& sheet : page.sheets()) {
    for (const page::Sheet::Row& row : sheet.rows()) {
      for (const page::Sheet::LinkedCell& cell : row.links()) {
        const page::Link& to = cell.to();
        const auto is_it = [&](const page::Waterfall& held) {
          return held.seq() == to.seq() &&
                 (to.length_ns() > 0 ? held.at_us() == to.at_us() &&
                                           held.total_ns() == to.length_ns()
                                     : held.begin_us() == to.at_us());
        };
        EXPECT_TRUE(absl::c_any_of(
            page.subjects(row.subject()).details().waterfalls(), is_it))
            << sheet.title() << ": " << row.cells();
        ++links;
      }
    }
  }
  return links;
}

TEST(ReportPage, HoldsTheWayOfEveryWorstCell) {
  EXPECT_GT(ExpectEachLinkToBeHeld(PageOf(PreemptedStack(), {})), 10);
  EXPECT_GT(ExpectEachLinkToBeHeld(
                PageOf(ReportOnAll(TestCar().Traces(), ForPage()), {})),
            10);
  for (const char* name : {"apollo5_format_choreography",
                           "sched_restored_classic", "v10_pipeline_shm"}) {
    const Report report = ReportOn(
        absl::StrCat("cyber/tools/cyber_perf/testdata/", name), ForPage());
    EXPECT_GT(ExpectEachLinkToBeHeld(PageOf(report, {})), 5) << name;
  }
}

// Each frame arrives while the one before is still being worked on.
Report Backlog(const TestDirectory& directory) {
  TestStack system;
  for (uint64_t seq = 1; seq <= 8; ++seq) {
    system.AddFrame(seq, {static_cast<int64_t>(seq) * 30 * kMs, 229 * kMs,
                          TestUsage(229 * kMs)});
  }
  system.WriteTo(directory);
  return ReportOn(directory, ForPage());
}

TEST(ReportPage, AWorstWaitOpensTheWorkThatWaited) {
  const TestDirectory directory;
  EXPECT_GT(ExpectEachLinkToBeHeld(PageOf(Backlog(directory), {})), 10);
}

TEST(ReportPage, ExplainFindsEachExhibitByItsTimeAndLength) {
  const TestDirectory directory;
  const Report report = Backlog(directory);
  ASSERT_GT(report.exhibits_size(), 20);
  for (const Exhibit& exhibit : report.exhibits()) {
    const Explanation& shown = exhibit.explanation();
    AnalysisOptions options;
    Question question = {shown.name(), std::nullopt, shown.at_ns(),
                         shown.total_ns()};
    if (shown.subject() == Explanation::CHAIN) {
      options.chains = {{shown.channels().begin(), shown.channels().end()}};
      question.name.clear();
    }
    options.causes = {"DIR", question};
    const absl::StatusOr<Explanation> answer =
        Explain({directory.path()}, options);
    ASSERT_TRUE(answer.ok()) << answer.status();
    EXPECT_EQ(answer->headline(), shown.headline());
    EXPECT_EQ(answer->text(), shown.text());
  }
}

TEST(ReportPage, HasTheFindingsOfAPlainReport) {
  const TestDirectory directory;
  TestStack system;
  system.AddOtherFrames();
  system.AddFrame(7, {100 * kUs, 56 * kMs, TestUsage(6 * kMs)});
  system.WriteTo(directory);
  EXPECT_THAT(Findings(system.Reported()), HasSubstr("blocked"));
  EXPECT_EQ(Findings(ReportOn(directory, ForPage())),
            Findings(system.Reported()));
}

TEST(ReportPage, AWaterfallHasItsCauseAndWhatSharedItsCpu) {
  const page::Page page = PageOf(PreemptedStack(), {});
  const auto& waterfalls =
      SubjectNamed(page, "/lidar,/objects").details().waterfalls();
  ASSERT_GT(waterfalls.size(), 1);
  EXPECT_EQ(waterfalls[0].seq(), 7U);
  EXPECT_THAT(waterfalls[0].sentences(0), HasSubstr("was held by loader"));
  std::vector<std::string> lanes;
  for (const page::Waterfall::Lane& lane : waterfalls[0].lanes()) {
    lanes.push_back(absl::StrCat(
        lane.task(), lane.on_the_way() ? " itself in " : " in ", lane.place()));
  }
  EXPECT_THAT(lanes, ElementsAre("fusion itself in stack 1, processor 0, CPU 0",
                                 "loader in other 1, CPU 0"));
  EXPECT_THAT(waterfalls[0].lanes(1).edges_ns(),
              ElementsAre(4 * kMs, 54 * kMs));
  EXPECT_EQ(waterfalls[0].lanes(1).cpu_ns(), 50 * kMs);

  const auto usual = absl::c_find_if(
      waterfalls, [](const auto& held) { return held.usual(); });
  ASSERT_NE(usual, waterfalls.end());
  EXPECT_EQ(usual->total_ns(), TestStack::kUsualNs);
}

TEST(ReportPage, TheOldestDataIsShownWithoutACause) {
  const page::Page page =
      PageOf(ReportOnAll(TestCar().Traces(), ForPage()), {});
  const page::Waterfall& oldest =
      SubjectNamed(page, "/lidar,/plan,/cmd").details().waterfalls(0);
  EXPECT_TRUE(oldest.reuse());
  EXPECT_EQ(oldest.total_ns(), TestCar::kOldestNs);
  EXPECT_THAT(oldest.headline(),
              HasSubstr("was 243 ms old when it reached /cmd once more"));
  EXPECT_TRUE(absl::c_none_of(oldest.steps(),
                              [](const auto& step) { return step.cause(); }));
}

TEST(ReportPage, TheGraphFollowsRecordedCausesAndMarksLosses) {
  TestCar car;
  car.skipped_frame = 20;
  const page::Page page = PageOf(ReportOnAll(car.Traces(), ForPage()), {});
  EXPECT_THAT(Arrows(page), IsSupersetOf({"/lidar > planner", "planner > /plan",
                                          "/cmd > canbus"}));
  EXPECT_THAT(Arrows(page), Not(Contains(HasSubstr("?>"))));
  for (int node = 0; node < page.graph().nodes_size(); ++node) {
    EXPECT_EQ(page.graph().nodes(node).lost_messages(),
              LabelOf(page, node) == "planner" ? "1 skipped" : "");
  }
}

TEST(ReportPage, TheGraphMarksWhereTimeWasLost) {
  const page::Page page = PageOf(PreemptedStack(), {});
  EXPECT_THAT(Arrows(page),
              UnorderedElementsAre("/lidar > fusion", "fusion > /objects",
                                   "/objects > its readers"));
  for (int node = 0; node < page.graph().nodes_size(); ++node) {
    EXPECT_EQ(page.graph().nodes(node).lost_time(),
              LabelOf(page, node) == "fusion" ? "preempted: 50.0 ms" : "");
  }
}

TEST(ReportPage, ClaimsNoLossOnlyIfNoneCanBeHidden) {
  TestTrace writer;
  TestTrace reader;
  SendAll(1, 100, &writer);
  ReceiveAll(1, 40, &reader);
  ReceiveAll(61, 100, &reader);
  const auto figures_with = [&](const std::string& meta) {
    const TestDirectory directory;
    directory.Add("w", TestTrace(writer).Close(2 * kSecond),
                  "format_version: 1 run_id: 'w'");
    directory.Add("r", TestTrace(reader).Close(2 * kSecond),
                  "format_version: 1 run_id: 'r' " + meta);
    return Figures(PageOf(ReportOn(directory, ForPage()), {}));
  };
  EXPECT_THAT(figures_with(""),
              IsSupersetOf({"20 messages lost", "0 events missing"}));
  EXPECT_THAT(
      figures_with(absl::StrCat("pauses { begin_ns: ", TestStamp(405 * kMs),
                                " end_ns: ", TestStamp(605 * kMs), " }")),
      IsSupersetOf({"unknown messages lost", "unknown events missing"}));
}

TEST(ReportPage, FitsItsRoomAndKeepsTheChannelThatLostMessages) {
  TestTrace trace;
  for (int channel = 0; channel < 200; ++channel) {
    // JSON takes six bytes for each of these signs.
    const std::string name = absl::StrCat("/", channel, std::string(100, '<'));
    for (int seq = 1; seq <= 5; ++seq) {
      trace.Send(name, seq, seq * kSecond);
      if (channel != 150 || seq != 3) {
        trace.Receive(name, seq, seq * kSecond + (1000 - channel) * kUs);
      }
    }
  }
  const Report report = ReportOn(trace, ForPage());
  for (const size_t bytes : {100'000, 400'000, 1'000'000}) {
    const page::Page page = PageOf(report, {}, Room(bytes));
    EXPECT_LE(BytesInPage(page), bytes);
    EXPECT_GT(BytesInPage(page), bytes / 4 * 3);
    EXPECT_THAT(page.subjects(0).title(), testing::StartsWith("/150"));
    EXPECT_TRUE(page.subjects(0).has_details());
    EXPECT_THAT(page.notes(),
                Contains(HasSubstr("Of 200 chains, channels and tasks")));
    const page::Sheet& channels = page.sheets(0);
    EXPECT_EQ(channels.rows_size() + channels.omitted(), 400);
    EXPECT_TRUE(absl::c_any_of(channels.rows(), [](const auto& row) {
      return absl::StartsWith(row.cells(), "/150");
    }));
  }
}

}  // namespace

}  // namespace apollo::cyber::perf
