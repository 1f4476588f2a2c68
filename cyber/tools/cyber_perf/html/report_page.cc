#include "cyber/tools/cyber_perf/html/report_page.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/html/charts.h"
#include "cyber/tools/cyber_perf/html/page_head.h"
#include "cyber/tools/cyber_perf/html/sheets.h"
#include "cyber/tools/cyber_perf/html/subjects.h"
#include "cyber/tools/cyber_perf/html/system_graph.h"
#include "cyber/tools/cyber_perf/html/waterfalls.h"
#include "cyber/tools/cyber_perf/render/report_parts.h"

namespace apollo::cyber::perf {

namespace {

constexpr int kMaxIncidents = 200;

bool AreOfOneCase(const Explanation& a, const Explanation& b) {
  return a.subject() == b.subject() && a.name() == b.name() &&
         a.at_ns() == b.at_ns() && a.total_ns() == b.total_ns();
}

void AddFindings(const Report& report, const SubjectIndex& index,
                 page::Page* page) {
  AddSentence(report.completeness().complete() ? "NOTE" : "WARNING",
              report.completeness().text(), page);
  int number = 0;
  for (const Finding& finding : report.findings()) {
    page::Sentence* sentence =
        AddSentence(Finding::Severity_Name(finding.severity()),
                    absl::StrCat(++number, ". ", finding.text()), page);
    sentence->set_command(finding.command());
    const auto shown = absl::c_find_if(
        report.explanations(),
        [&](const Explanation& e) { return e.command() == finding.command(); });
    if (shown != report.explanations().end() && index.Find(*shown)) {
      *sentence->mutable_link() = LinkTo(report, *index.Find(*shown), *shown);
      continue;
    }
    for (const About::Kind kind :
         {About::kTask, About::kChannel, About::kChain}) {
      if (const std::optional<int> subject =
              index.Find({kind, finding.subject()})) {
        sentence->mutable_link()->set_subject(*subject);
      }
    }
  }
  for (const std::string& warning : FurtherWarnings(report)) {
    AddSentence("WARNING", warning, page);
  }
}

void AddTimeline(const Report& report, page::Page* page) {
  if (report.events() > 0) {
    page->set_begin_us(PageTime(report, report.begin_ns()));
    page->set_end_us(PageTime(report, report.end_ns()) + 1);
  }
  const auto add = [&](int64_t at_ns, const std::string& text) {
    if (page->incidents_size() < kMaxIncidents) {
      page::Incident* incident = page->add_incidents();
      incident->set_at_us(PageTime(report, at_ns));
      incident->set_text(text);
    }
  };
  for (const Mark& mark : report.marks()) {
    add(mark.at_ns(), mark.reason());
  }
  for (const ClockStep& step : report.clock_steps()) {
    add(step.at_ns(), "clock step");
  }
}

size_t AddSheets(const Report& report, const SubjectIndex& index, Room room,
                 page::Page* page) {
  const auto locate = [&](const About& about, page::Sheet::Row* row) {
    if (const std::optional<int> subject = index.Find(about)) {
      row->set_subject(*subject);
    } else if (!about.path.empty()) {
      row->set_module(index.ModuleOf(about.path));
    }
  };
  Sheets sheets(locate, report);
  ForEachSection(report, Detail::kFull,
                 [&](const Section& section) { sheets.Add(section); });
  return sheets.MoveInto(room, page);
}

bool IsInDetail(const SubjectSources& sources) {
  return sources.chain != nullptr     ? sources.chain->has_latency_over_time()
         : sources.channel != nullptr ? sources.channel->has_latency_over_time()
         : sources.task != nullptr    ? sources.task->has_run_over_time()
                                      : !sources.exhibits.empty();
}

page::Details DetailsOf(const Report& report, const SubjectIndex& index,
                        int subject) {
  const SubjectSources& sources = index.sources()[subject];
  page::Details details;
  AddCharts(report, sources, &details);
  std::vector<const Explanation*> held;
  for (const Exhibit* exhibit : sources.exhibits) {
    *details.add_waterfalls() = WaterfallOf(report, *exhibit);
    held.push_back(&exhibit->explanation());
  }
  // The case of a finding is nearly always among those.
  for (const Explanation& explanation : report.explanations()) {
    const auto is_it = [&](const Explanation* other) {
      return AreOfOneCase(*other, explanation);
    };
    if (index.Find(explanation) == subject && absl::c_none_of(held, is_it)) {
      Exhibit exhibit;
      *exhibit.mutable_explanation() = explanation;
      exhibit.set_begin_ns(explanation.at_ns());
      *details.add_waterfalls() = WaterfallOf(report, exhibit);
      held.push_back(&explanation);
    }
  }
  std::stable_sort(details.mutable_waterfalls()->pointer_begin(),
                   details.mutable_waterfalls()->pointer_end(),
                   [](const auto* a, const auto* b) {
                     return a->total_ns() > b->total_ns();
                   });
  return details;
}

void AddDetails(const Report& report, const SubjectIndex& index, Room room,
                page::Page* page) {
  int in_detail = 0;
  for (int subject = 0; subject < page->subjects_size(); ++subject) {
    if (!IsInDetail(index.sources()[subject])) {
      continue;
    }
    if (!MoveInto(DetailsOf(report, index, subject), &room,
                  page->mutable_subjects(subject))) {
      break;
    }
    ++in_detail;
  }
  if (in_detail < index.count_in_report()) {
    page->add_notes(absl::StrCat(
        "Of ", FormatCount(index.count_in_report()),
        " chains, channels and tasks, the ", FormatCount(in_detail),
        " with faults or with the longest times have charts and waterfalls "
        "here. The others may not have been searched for causes. A page made "
        "with --name "
        "has room for them."));
  }
}

}  // namespace

page::Page PageOf(const Report& report, const PageCommands& commands,
                  Room room) {
  page::Page page;
  AddHead(report, &page);
  AddTimeline(report, &page);
  page.set_same_time(commands.same_time);
  page.set_same_names(commands.same_names);
  const SubjectIndex index(report, Room(room.left() / 6), &page);
  AddFindings(report, index, &page);

  const auto& sources = index.sources();
  const auto last_in_detail =
      std::find_if(sources.rbegin(), sources.rend(), IsInDetail);
  *page.mutable_graph() =
      GraphOf(report, index, static_cast<int>(sources.rend() - last_in_detail));

  room.Take(std::min(room.left(), BytesInPage(page)));
  room.Take(AddSheets(report, index, Room(room.left() / 5 * 4), &page));
  AddDetails(report, index, room, &page);
  return page;
}

}  // namespace apollo::cyber::perf
