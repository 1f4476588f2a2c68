#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace apollo {
namespace cyber {
namespace perf {

// The columns that UTF-8 `text` takes on a terminal.
size_t DisplayWidth(std::string_view text);

// As much of the start of `text` as fits into `columns`.
std::string_view ClipToWidth(std::string_view text, size_t columns);

// `text` if it fits into `columns`, or else "..." and as much of its end as
// does.
std::string ElideStart(std::string_view text, size_t columns);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_WIDTH_H_
