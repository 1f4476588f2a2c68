#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_BLOCK_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_BLOCK_H_

#include <cstddef>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/render/line_budget.h"
#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// A table in a short report. It has its worst rows first, unless it is a
// sequence, and ends with the number of those that it leaves out. Its text is
// empty if it shows no row.
class TableBlock : public TextBlock {
 public:
  explicit TableBlock(Section section);

  Importance importance() const override { return section_.importance; }
  size_t entries() const override { return section_.rows.size(); }
  size_t major_entries() const override { return major_entries_; }
  std::string Text(size_t shown) const override;

  const std::string& noun() const { return section_.noun; }
  // Returns how many it has of what noun() names.
  int64_t CountSubjects() const;

 private:
  std::string DescribeRest(size_t shown) const;

  // Its rows are in the order in which they are printed.
  Section section_;
  // Indexes of the rows, the most important first. No detail comes before the
  // row that it adds to.
  std::vector<size_t> by_importance_;
  size_t major_entries_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TABLE_BLOCK_H_
