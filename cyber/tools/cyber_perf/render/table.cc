#include "cyber/tools/cyber_perf/render/table.h"

#include <algorithm>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/width.h"

namespace apollo::cyber::perf {

namespace {

// A longer cell pushes its own row to the right, not the whole table.
constexpr size_t kMaxColumnWidth = 100;
constexpr size_t kParagraphWidth = 100;

bool EndsInNumber(absl::string_view text) {
  return !text.empty() && text.back() >= '0' && text.back() <= '9';
}

}  // namespace

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (std::string heading : headings) {
    right_aligned_.push_back(!heading.empty() && heading.back() == '>');
    if (right_aligned_.back()) {
      heading.pop_back();
    }
    rows_[0].push_back(Printable(heading));
  }
}

void Table::AddRow(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back(right_aligned_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    row.at(i) = Printable(cells[i]);
  }
}

void Table::Print(std::ostream& out) const {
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

  for (const std::vector<std::string>& row : rows_) {
    std::string line = "  ";
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) {
        continue;
      }
      const std::string& cell = row[column];
      const std::string padding(
          widths[column] - std::min(widths[column], DisplayWidth(cell)), ' ');
      line += right_aligned_[column] ? padding + cell : cell + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
}

void Table::PrintSection(absl::string_view title, std::ostream& out) const {
  if (!empty()) {
    out << '\n' << title << '\n';
    Print(out);
  }
}

void PrintParagraph(absl::string_view prefix, absl::string_view text,
                    std::ostream& out) {
  const std::string printable = Printable(text);
  const std::string indent(prefix.size(), ' ');
  absl::string_view rest = printable;
  out << prefix;
  for (;;) {
    const size_t fits =
        ClipToWidth(rest, kParagraphWidth - prefix.size()).size();
    size_t end = fits == rest.size() ? rest.npos : rest.rfind(' ', fits);
    if (end != rest.npos && EndsInNumber(rest.substr(0, end))) {
      end = std::min(end, rest.rfind(' ', end - 1));  // Its unit follows.
    }
    if (end == rest.npos) {
      end = rest.find(' ', fits);  // A long name is never split.
    }
    out << rest.substr(0, end) << '\n';
    if (end == rest.npos) {
      return;
    }
    rest.remove_prefix(end + 1);
    out << indent;
  }
}

}  // namespace apollo::cyber::perf
