#include "cyber/tools/cyber_perf/render/table_block.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

using Row = Section::Row;

// A channel that failed all its readers must not crowd out the other channels.
constexpr size_t kMaxMajorDetails = 2;

bool IsWorse(const Row& a, const Row& b) { return b.badness < a.badness; }

// Each row keeps its details, which are sorted too.
std::vector<Row> WorstFirst(std::vector<Row> rows) {
  std::vector<std::vector<Row>> groups;
  for (Row& row : rows) {
    (row.is_detail ? groups.back() : groups.emplace_back())
        .push_back(std::move(row));
  }
  absl::c_stable_sort(groups, [](const auto& a, const auto& b) {
    return IsWorse(a.front(), b.front());
  });
  rows.clear();
  for (std::vector<Row>& group : groups) {
    std::stable_sort(group.begin() + 1, group.end(), IsWorse);
    for (size_t i = 1 + kMaxMajorDetails; i < group.size(); ++i) {
      group[i].is_minor = true;
    }
    absl::c_move(group, std::back_inserter(rows));
  }
  return rows;
}

// A stall is in no figure, so nothing else would show why its row comes first.
// A row on a process has words of its own for that.
void MarkStalls(Section* section) {
  section->Text("Stall", "");
  for (Row& row : section->rows) {
    if (row.badness.kind == Badness::kStall &&
        row.about.kind != About::kProcess) {
      row.cells.resize(section->columns.size());
      row.cells.back() = "stalled";
    }
  }
}

struct Rest {
  void AppendTo(const std::string& noun,
                std::vector<std::string>* phrases) const {
    if (rows > 0) {
      phrases->push_back(absl::StrCat(
          Counted(rows, "more " + noun),
          faults > 0 ? " (" + FormatCount(faults) + " with a fault)" : ""));
    }
  }

  int64_t rows = 0;
  int64_t faults = 0;
};

}  // namespace

TableBlock::TableBlock(Section section)
    : section_(std::move(section)), by_importance_(section_.rows.size()) {
  MarkStalls(&section_);
  std::vector<Row>& rows = section_.rows;
  absl::c_iota(by_importance_, 0);
  if (section_.is_sequence) {
    absl::c_stable_sort(by_importance_, [&](size_t a, size_t b) {
      return IsWorse(rows[a], rows[b]);
    });
  } else {
    rows = WorstFirst(std::move(rows));
  }
  const auto is_major = [&](size_t row) { return !rows[row].is_minor; };
  major_entries_ = absl::c_stable_partition(by_importance_, is_major) -
                   by_importance_.begin();
}

std::string TableBlock::Text(size_t shown) const {
  if (shown == 0) {
    return "";
  }
  Section part(section_.title);
  part.columns = section_.columns;
  std::vector<size_t> kept = by_importance_;
  kept.resize(shown);
  absl::c_sort(kept);
  for (const size_t row : kept) {
    part.rows.push_back(section_.rows[row]);
  }
  std::ostringstream out;
  part.Print(out);
  return out.str() + DescribeRest(shown);
}

int64_t TableBlock::CountSubjects() const {
  return section_.omitted + absl::c_count_if(section_.rows, [](const Row& row) {
           return !row.is_detail;
         });
}

std::string TableBlock::DescribeRest(size_t shown) const {
  Rest subjects = {section_.omitted};
  Rest details;
  for (const size_t index : absl::MakeSpan(by_importance_).subspan(shown)) {
    const Row& row = section_.rows[index];
    Rest& rest = row.is_detail ? details : subjects;
    ++rest.rows;
    rest.faults += row.badness.is_fault() ? 1 : 0;
  }
  std::vector<std::string> phrases;
  subjects.AppendTo(section_.noun, &phrases);
  details.AppendTo(section_.detail_noun, &phrases);
  if (phrases.empty()) {
    return "";
  }
  // Only a report that ran out of lines ends with commands.
  return absl::StrCat("  ... and ", absl::StrJoin(phrases, ", and "),
                      shown == entries() ? " (--verbose shows all)\n" : "\n");
}

}  // namespace apollo::cyber::perf
