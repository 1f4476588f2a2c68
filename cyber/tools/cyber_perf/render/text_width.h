#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_WIDTH_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_WIDTH_H_

// Measures and fits UTF-8 text by the columns that it takes on a terminal,
// where a Chinese character takes two.

#include <cstddef>
#include <ostream>
#include <string>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

size_t DisplayWidth(absl::string_view text);

// Returns as much of the start of `text` as fits into `columns`.
absl::string_view ClipToWidth(absl::string_view text, size_t columns);

// Returns `text` if it fits into `columns`. Otherwise it returns "..." and as
// much of the end of `text` as fits.
std::string ElideStart(absl::string_view text, size_t columns);

// Prints `prefix` and then `text`, made printable and wrapped at 100 columns.
// Later lines are indented by the length of `prefix`. Words are never split.
void PrintParagraph(absl::string_view prefix, absl::string_view text,
                    std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TEXT_WIDTH_H_
