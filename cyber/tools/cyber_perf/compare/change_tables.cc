#include "cyber/tools/cyber_perf/compare/change_tables.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

using Kind = Change::Kind;

constexpr size_t kBriefNoiseRows = 10;

}  // namespace

int64_t CountOf(Kind kind, const std::vector<Change>& changes) {
  return absl::c_count_if(
      changes, [&](const Change& change) { return change.kind == kind; });
}

std::string Summary(const std::vector<Change>& changes) {
  const auto count = [&](Kind kind) { return CountOf(kind, changes); };
  return absl::StrCat(
      changes.empty() || changes.front().kind >= Kind::kNoise
          ? "No real change"
          : absl::StrCat("Real changes: ", count(Kind::kWorse), " worse, ",
                         count(Kind::kBetter), " better, ",
                         count(Kind::kDifferent), " other"),
      ". Of ", Counted(static_cast<int64_t>(changes.size()), "figure"), ", ",
      count(Kind::kNoise), " may be noise and ", count(Kind::kSmall),
      " hardly moved.");
}

std::vector<Section> SectionsOf(const std::vector<Change>& changes) {
  std::vector<Section> sections;
  for (const char* title :
       {"Worse", "Different", "Better",
        "May be noise: too few samples moved to tell", "Below the threshold"}) {
    Section& section = sections.emplace_back(title);
    section.Text("What")
        .Text("Figure")
        .Figure("Before")
        .Figure("After")
        .Figure("Change")
        .Text("Remark", "");
  }
  for (const Change& change : changes) {
    sections[static_cast<size_t>(change.kind)].AddRow(
        {About::kChange, change.subject},
        {change.subject, change.figure, change.before, change.after,
         change.amount, change.remark});
  }
  return sections;
}

void PrintChanges(const std::vector<Change>& changes, bool verbose,
                  std::ostream& out) {
  out << Summary(changes) << '\n';
  std::vector<Section> sections = SectionsOf(changes);
  size_t left_out = 0;
  if (!verbose) {
    sections.pop_back();
    std::vector<Section::Row>& noise = sections.back().rows;
    left_out = noise.size() - std::min(noise.size(), kBriefNoiseRows);
    noise.resize(noise.size() - left_out);
  }
  for (const Section& section : sections) {
    section.Print(out);
  }
  if (left_out > 0) {
    out << "  and " << left_out << " more (--verbose shows all)\n";
  }
}

}  // namespace apollo::cyber::perf
