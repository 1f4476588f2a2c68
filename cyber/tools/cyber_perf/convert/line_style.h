#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_LINE_STYLE_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_LINE_STYLE_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace apollo::cyber::perf {

// The columns of an event's line. The texts are escaped already.
struct Columns {
  int type;
  int id;
  std::string_view name;
  uint64_t stamp_ns;
  // These are for scheduler events.
  int processor;
  int state;
  // These are for all others.
  uint64_t seq;
  std::string_view adder;
};

// Writes the lines of one .data file. A line becomes an event of a .trace file
// only if this gives it back exactly, so conversion cannot change a byte.
struct LineStyle {
  void AppendStamp(uint64_t stamp_ns, std::string* text) const;
  void AppendEvent(const Columns& columns, std::string* text) const;

  // Opening in compact_trace.proto explains these.
  bool crlf = false;
  bool apollo5 = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_LINE_STYLE_H_
