#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace apollo {
namespace cyber {
namespace perf {

// `bytes` as UTF-8 that is safe on a terminal: control characters, and bytes
// that are not UTF-8, become \xNN.
std::string Printable(std::string_view bytes);

// Three significant digits in a fitting unit: "850 ns", "12.3 ms", "-2.00 s".
std::string FormatDuration(int64_t ns);

// "1 line", "12,000 lines". `noun` must form its plural with an s.
std::string Counted(int64_t count, std::string_view noun);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_
