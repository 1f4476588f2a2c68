#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_WRITTEN_OFFSET_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_WRITTEN_OFFSET_H_

#include <cstdint>
#include <string_view>

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

// Returns the first line of `text` with its newline, or all if it has none.
inline std::string_view FirstLineOf(std::string_view text) {
  const size_t end = text.find('\n');
  return end == text.npos ? text : text.substr(0, end + 1);
}

// Follows the offset in a .data file that clock steps refer to. As in
// TextDecoder, what an editor may have added does not count: a byte order mark,
// blank lines, and a carriage return at the end of a line.
class WrittenOffset {
 public:
  uint64_t value() const { return value_; }
  bool is_at_line() const { return is_at_line_; }

  // Takes a line with its newline, or else a piece of a line.
  void Pass(std::string_view line) {
    const bool is_whole = is_at_line_ && line.back() == '\n';
    is_at_line_ = line.back() == '\n';
    if (value_ == 0) {
      const size_t size =
          WithoutByteOrderMark({line.data(), line.size()}).size();
      line.remove_prefix(line.size() - size);
    }
    if (!is_whole) {
      value_ += line.size();
    } else if (line.find_first_not_of(" \t\r\n") != line.npos) {
      value_ += line.size() - (line[line.size() - 2] == '\r' ? 1 : 0);
    }
  }

 private:
  uint64_t value_ = 0;
  bool is_at_line_ = true;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_WRITTEN_OFFSET_H_
