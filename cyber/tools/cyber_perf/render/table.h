#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_

#include <cstddef>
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

  // Leaves out the columns in which every cell is blank.
  void Print(std::ostream& out) const;

  // Prints a blank line, `title` and the table, unless that has no rows.
  void PrintSection(absl::string_view title, std::ostream& out) const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;  // The headings come first.
};

// Prints `text`, made printable, after `prefix`, in lines of about 100 columns
// that hang under its first word.
void PrintParagraph(absl::string_view prefix, absl::string_view text,
                    std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_H_
