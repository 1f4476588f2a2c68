#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_LINE_BUDGET_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_LINE_BUDGET_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// How soon a part of a short report gets its lines, the soonest first.
enum class Importance {
  kFindings,
  kWarnings,
  kRequested,  // A chain that the user asked for.
  kModules,
  kNotes,
  kMain,
  kSecondary,
  kMinor,
};

// A part of a report that can show fewer entries than it has.
class TextBlock {
 public:
  virtual ~TextBlock() = default;

  virtual Importance importance() const = 0;
  virtual size_t entries() const = 0;
  // The entries after these only add detail.
  virtual size_t major_entries() const { return entries(); }

  // Returns whole lines with the most important `shown` entries, of at most
  // entries().
  virtual std::string Text(size_t shown) const = 0;
};

size_t CountLines(absl::string_view text);

// Returns how many entries each block may show, so that all their texts have at
// most `max_lines` lines. It is 0 for all if even that takes more.
//
// Each block first gets the lines that its importance entitles it to, while
// they last. Then those up to Importance::kMain take turns to add a major
// entry, and at last all take turns to add any.
std::vector<size_t> ShareLines(const std::vector<const TextBlock*>& blocks,
                               size_t max_lines);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_LINE_BUDGET_H_
