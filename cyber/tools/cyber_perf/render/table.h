#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Aligned columns of text. Cells may hold any bytes: they are made printable.
//
//   Table table({"CHANNEL", "SENT>"});
//   table.AddRow({"/sensor/imu", "300"});
//   table.Print(out);
class Table {
 public:
  // A heading that ends in '>' aligns its column to the right.
  explicit Table(const std::vector<std::string>& headings);

  // Cells missing at the end of the row are blank.
  void AddRow(const std::vector<std::string>& cells);

  bool empty() const { return rows_.size() == 1; }

  // Returns the printable cells. The first row holds the headings.
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }

  // Returns the headings and then the rows, without the columns in which every
  // cell is blank. A row wider than `max_width` loses the start of its last
  // cell.
  std::vector<std::string> Lines(size_t max_width = SIZE_MAX) const;

  void Print(std::ostream& out) const;

  // Prints a blank line, `title` and the table, unless the table has no rows.
  void PrintSection(absl::string_view title, std::ostream& out) const;

 private:
  // A column in which every cell is blank has a width of 0.
  std::vector<size_t> ColumnWidths() const;

  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;  // The headings come first.
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_
