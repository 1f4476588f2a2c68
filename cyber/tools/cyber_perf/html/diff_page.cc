#include "cyber/tools/cyber_perf/html/diff_page.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/change_tables.h"
#include "cyber/tools/cyber_perf/html/charts.h"
#include "cyber/tools/cyber_perf/html/page_head.h"
#include "cyber/tools/cyber_perf/html/sheets.h"
#include "cyber/tools/cyber_perf/render/report_parts.h"

namespace apollo::cyber::perf {

namespace {

using DetailsBySubject = absl::flat_hash_map<std::string, page::Details>;

void AddRun(const char* side, const Distribution& values,
            page::Histogram* histogram) {
  page::Histogram::Bins* bins = histogram->add_runs();
  *bins = BinsOf(values);
  bins->set_label(values.count() == 0
                      ? absl::StrCat(side, ": no samples")
                      : absl::StrCat(side, ": p50 ",
                                     FormatDuration(values.p50_ns()), ", p99 ",
                                     FormatDuration(values.p99_ns()), ", max ",
                                     FormatDuration(values.max_ns()), " in ",
                                     Counted(values.count(), "sample")));
}

void AddSide(const char* side, const Report& report, page::Page* page) {
  AddSentence(report.completeness().complete() ? "NOTE" : "WARNING",
              absl::StrCat(side, ": ", Summary(report), ". ",
                           report.completeness().text()),
              page);
  for (const std::string& warning : report.warnings()) {
    AddSentence("WARNING", absl::StrCat(side, ": ", warning), page);
  }
}

void AddCounts(const std::vector<Change>& changes, page::Page* page) {
  for (const auto& [kind, label] : {std::pair(Change::Kind::kWorse, "worse"),
                                    {Change::Kind::kBetter, "better"},
                                    {Change::Kind::kDifferent, "different"}}) {
    const int64_t count = CountOf(kind, changes);
    AddFigure(label, FormatCount(count),
              kind == Change::Kind::kWorse && count > 0, page);
  }
}

// Returns their numbers. A subject is as interesting as its first change.
absl::flat_hash_map<std::string, int> AddSubjects(
    const std::vector<Change>& changes, Room room, page::Page* page) {
  absl::flat_hash_map<std::string, int> numbers;
  for (const Change& change : changes) {
    if (!numbers.contains(change.subject) &&
        room.Take(kSubjectBytes + BytesInPage(change.subject))) {
      numbers.emplace(change.subject, page->subjects_size());
      page::Subject* subject = page->add_subjects();
      subject->set_kind(page::Subject::CHANGE);
      subject->set_title(change.subject);
    }
  }
  return numbers;
}

}  // namespace

page::Page PageOfDiff(const Report& before, const Report& after,
                      double threshold, Room room) {
  DetailsBySubject details;
  const std::vector<Change> changes =
      Diff(before, after, threshold,
           [&](const std::string& subject, const std::string& figure,
               const Distribution& old_times, const Distribution& new_times) {
             page::Histogram* histogram = details[subject].add_histograms();
             histogram->set_title(figure);
             AddRun("Before", old_times, histogram);
             AddRun("After", new_times, histogram);
           });

  page::Page page;
  page.set_title(absl::StrCat(NameOfRun(before), " → ", NameOfRun(after)));
  page.set_summary(Summary(changes));
  page.set_selection(after.selection());
  AddCounts(changes, &page);
  AddSide("BEFORE", before, &page);
  AddSide("AFTER", after, &page);
  const auto numbers = AddSubjects(changes, Room(room.left() / 6), &page);
  room.Take(std::min(room.left(), BytesInPage(page)));

  const auto locate = [&](const About& about, page::Sheet::Row* row) {
    if (const auto found = numbers.find(about.name); found != numbers.end()) {
      row->set_subject(found->second);
    }
  };
  Sheets sheets(locate, after);
  for (const Section& section : SectionsOf(changes)) {
    sheets.Add(section);
  }
  room.Take(sheets.MoveInto(Room(room.left() / 2), &page));
  for (page::Subject& subject : *page.mutable_subjects()) {
    if (!MoveInto(std::move(details[subject.title()]), &room, &subject)) {
      break;
    }
  }
  return page;
}

}  // namespace apollo::cyber::perf
