#include "cyber/tools/cyber_perf/render/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/text_width.h"

namespace apollo::cyber::perf {

namespace {

// A longer cell pushes its own row to the right, not the whole table.
constexpr size_t kMaxColumnWidth = 100;

}  // namespace

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (absl::string_view heading : headings) {
    right_aligned_.push_back(absl::ConsumeSuffix(&heading, ">"));
    rows_[0].push_back(Printable(heading));
  }
}

void Table::AddRow(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back(right_aligned_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    row.at(i) = Printable(cells[i]);
  }
}

std::vector<size_t> Table::ColumnWidths() const {
  std::vector<size_t> widths(right_aligned_.size());
  for (size_t column = 0; column < widths.size(); ++column) {
    size_t width = 0;
    for (size_t row = 1; row < rows_.size(); ++row) {
      width = std::max(width, DisplayWidth(rows_[row][column]));
    }
    if (width > 0) {
      widths[column] = std::min(std::max(width, DisplayWidth(rows_[0][column])),
                                kMaxColumnWidth);
    }
  }
  return widths;
}

std::vector<std::string> Table::Lines(size_t max_width) const {
  const std::vector<size_t> widths = ColumnWidths();
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows_) {
    std::string& line = lines.emplace_back();
    size_t last_cell = 0;
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) {
        continue;
      }
      const std::string& cell = row[column];
      const std::string padding(
          widths[column] - std::min(widths[column], DisplayWidth(cell)), ' ');
      line += "  ";
      last_cell = line.size();
      line += right_aligned_[column] ? padding + cell : cell + padding;
    }
    absl::StripTrailingAsciiWhitespace(&line);
    const std::string start = line.substr(0, last_cell);
    const size_t indent = DisplayWidth(start);
    if (&row != &rows_.front() && indent < max_width) {
      line = start + ElideStart(line.substr(start.size()), max_width - indent);
    }
  }
  return lines;
}

void Table::Print(std::ostream& out) const {
  out << absl::StrJoin(Lines(), "\n") << '\n';
}

void Table::PrintSection(absl::string_view title, std::ostream& out) const {
  if (!empty()) {
    out << '\n' << title << '\n';
    Print(out);
  }
}

}  // namespace apollo::cyber::perf
