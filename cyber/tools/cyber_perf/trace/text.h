#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace apollo {
namespace cyber {
namespace perf {

// `bytes` as UTF-8 that is safe on a terminal: control characters, and bytes
// that are not UTF-8, become \xNN.
std::string Printable(std::string_view bytes);

// Three significant digits in a fitting unit: "850 ns", "12.3 ms", "-2.00 s".
std::string FormatDuration(int64_t ns);

// "12,000".
std::string FormatCount(int64_t count);

// "1 line", "12,000 lines". `noun` must form its plural with an s.
std::string Counted(int64_t count, std::string_view noun);

inline bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         text.substr(text.size() - suffix.size()) == suffix;
}

std::string Join(const std::vector<std::string>& pieces,
                 std::string_view separator);

// Joins anything that converts to a string_view.
template <typename... Pieces>
std::string Concat(const Pieces&... pieces) {
  std::string text;
  ((text += pieces), ...);
  return text;
}

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TEXT_H_
