#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_LIST_BLOCK_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_LIST_BLOCK_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/render/line_budget.h"

namespace apollo::cyber::perf {

// A short report has at most this many lines of a paragraph.
constexpr size_t kMaxParagraphLines = 12;

// Returns what PrintParagraph() prints. If that is over `max_lines`, which must
// be at least 1, the last of those says how many are left out.
std::string Paragraph(absl::string_view prefix, absl::string_view text,
                      size_t max_lines);

// A list under a title, such as the warnings. The first entry of each topic is
// more important than the second of any. It ends with the number of those that
// it leaves out, by topic, even if it shows none.
class ListBlock : public TextBlock {
 public:
  struct Topic {
    // It is empty in a list that has no other topic.
    std::string name;
    // Each is one or more whole lines.
    std::vector<std::string> entries;
    // The number of further entries, which are never shown.
    size_t omitted = 0;
  };

  ListBlock(std::string title, Importance importance,
            std::vector<Topic> topics);

  Importance importance() const override { return importance_; }
  size_t entries() const override { return turns_.size(); }
  std::string Text(size_t shown) const override;

 private:
  std::string title_;
  Importance importance_;
  std::vector<Topic> topics_;
  // The topic of each entry, the most important entry first.
  std::vector<size_t> turns_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_LIST_BLOCK_H_
