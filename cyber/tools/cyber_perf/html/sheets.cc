#include "cyber/tools/cyber_perf/html/sheets.h"

#include <climits>
#include <cmath>
#include <map>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/html/subjects.h"

namespace apollo::cyber::perf {

namespace {

using Row = page::Sheet::Row;

// These take at most so much besides their texts and their figures.
constexpr size_t kRowBytes =
    sizeof(R"({"cells":"","subject":123456,"detail":true},)");
constexpr size_t kLinkBytes = sizeof(
    R"(,"links":[{"column":12,"to":{"at_us":,"length_ns":,"seq":""},"value_ns":}])");
constexpr size_t kColumnBytes = 64;

size_t BytesOf(const Row& row) {
  // Beyond 15 digits, JSON has an exponent.
  const auto digits = [](double number) {
    return std::abs(number) < 1e15
               ? absl::StrCat(static_cast<int64_t>(number)).size()
               : 24;
  };
  size_t bytes = kRowBytes + BytesInPage(row.cells());
  for (const page::Sheet::LinkedCell& cell : row.links()) {
    const page::Link& to = cell.to();
    bytes += kLinkBytes + digits(to.at_us()) + digits(to.length_ns()) +
             absl::StrCat(to.seq()).size() + digits(cell.value_ns());
  }
  return bytes;
}

size_t BytesOfHead(const page::Sheet& sheet) {
  return BytesInPage(sheet.title()) + kColumnBytes * (sheet.columns_size() + 1);
}

size_t BytesOf(const page::Sheet& sheet) {
  size_t bytes = BytesOfHead(sheet);
  for (const Row& row : sheet.rows()) {
    bytes += BytesOf(row);
  }
  return bytes;
}

// A detail repeats much of the row that it adds to, and so goes long before it.
int64_t RankOf(const Row& row) {
  constexpr int64_t kDetailFactor = 64;
  const int64_t subject =
      row.about_case() == Row::kSubject ? row.subject() : INT_MAX;
  return row.detail() ? subject * kDetailFactor : subject;
}

void Shorten(Room room, page::Sheet* sheet) {
  std::vector<int> by_interest(sheet->rows_size());
  absl::c_iota(by_interest, 0);
  absl::c_stable_sort(by_interest, [&](int a, int b) {
    return RankOf(sheet->rows(a)) < RankOf(sheet->rows(b));
  });
  room.Take(BytesOfHead(*sheet));
  by_interest.erase(
      absl::c_find_if(
          by_interest,
          [&](int row) { return !room.Take(BytesOf(sheet->rows(row))); }),
      by_interest.end());
  absl::c_sort(by_interest);
  google::protobuf::RepeatedPtrField<Row> kept;
  for (const int row : by_interest) {
    kept.Add()->Swap(sheet->mutable_rows(row));
  }
  sheet->set_omitted(sheet->rows_size() - kept.size());
  sheet->mutable_rows()->Swap(&kept);
}

}  // namespace

void Sheets::Add(const Section& section) {
  if (section.rows.empty()) {
    return;
  }
  page::Sheet& sheet = sheets_.emplace_back();
  sheet.set_title(section.title);
  sheet.set_sequence(section.is_sequence);
  std::vector<size_t> shown;
  for (size_t i = 0; i < section.columns.size(); ++i) {
    if (absl::c_any_of(section.rows, [&](const Section::Row& row) {
          return i < row.cells.size() && !row.cells[i].text.empty();
        })) {
      const Section::Column& source = section.columns[i];
      page::Sheet::Column* column = sheet.add_columns();
      column->set_title(source.title);
      column->set_text(source.kind < Section::Column::kFigure);
      column->set_named(source.kind < Section::Column::kCase);
      column->set_fault(source.kind == Section::Column::kFault);
      shown.push_back(i);
    }
  }
  for (const Section::Row& source : section.rows) {
    Row* row = sheet.add_rows();
    *row = RowOf(source, shown);
    locate_(source.about, row);
  }
}

Row Sheets::RowOf(const Section::Row& source,
                  const std::vector<size_t>& columns) const {
  Row row;
  row.set_detail(source.is_detail);
  std::vector<std::string> texts;
  for (size_t i = 0; i < columns.size() && columns[i] < source.cells.size();
       ++i) {
    const auto& [text, link] = source.cells[columns[i]];
    texts.push_back(Printable(text));
    if (link) {
      page::Sheet::LinkedCell* cell = row.add_links();
      cell->set_column(static_cast<int32_t>(i));
      cell->set_value_ns(static_cast<double>(link->value_ns));
      cell->mutable_to()->set_at_us(PageTime(report_, link->at_ns));
      if (link->seq) {
        cell->mutable_to()->set_seq(*link->seq);
      }
      if (link->length_ns) {
        cell->mutable_to()->set_length_ns(
            static_cast<double>(*link->length_ns));
      }
    }
  }
  row.set_cells(absl::StrJoin(texts, "\t"));
  return row;
}

size_t Sheets::MoveInto(Room room, page::Page* page) {
  const size_t at_first = room.left();
  std::multimap<size_t, page::Sheet*> by_size;
  for (page::Sheet& sheet : sheets_) {
    by_size.emplace(BytesOf(sheet), &sheet);
  }
  size_t waiting = by_size.size();
  for (const auto& [bytes, sheet] : by_size) {
    if (const size_t share = room.left() / waiting--; bytes > share) {
      Shorten(Room(share), sheet);
    }
    room.Take(BytesOf(*sheet));
  }
  for (page::Sheet& sheet : std::exchange(sheets_, {})) {
    *page->add_sheets() = std::move(sheet);
  }
  return at_first - room.left();
}

}  // namespace apollo::cyber::perf
