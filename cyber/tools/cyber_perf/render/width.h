#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// The columns that UTF-8 `text` takes on a terminal.
size_t DisplayWidth(absl::string_view text);

// As much of the start of `text` as fits into `columns`.
absl::string_view ClipToWidth(absl::string_view text, size_t columns);

// `text` if it fits into `columns`, or else "..." and as much of its end as
// does.
std::string ElideStart(absl::string_view text, size_t columns);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_
