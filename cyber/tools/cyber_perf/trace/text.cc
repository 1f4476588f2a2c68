#include "cyber/tools/cyber_perf/trace/text.h"

#include <cmath>
#include <cstdio>

namespace apollo {
namespace cyber {
namespace perf {

namespace {

// The length of the printable character that `text` begins with, or 0.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  }
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < length) {
    return 0;
  }
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | (next & 0x3f);
  }
  // Lower codes are overlong forms, or the C1 controls.
  constexpr uint32_t kLowest[] = {0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  // These break or reorder the line around them.
  const bool layout =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool valid = code >= kLowest[length] && code <= 0x10ffff && !surrogate;
  return valid && !layout ? length : 0;
}

}  // namespace

std::string Printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (const size_t length = PrintableLength(bytes)) {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    } else {
      char escape[5];
      std::snprintf(escape, sizeof(escape), "\\x%02x",
                    static_cast<unsigned char>(bytes[0]));
      text += escape;
      bytes.remove_prefix(1);
    }
  }
  return text;
}

std::string FormatDuration(int64_t ns) {
  if (ns > -1000 && ns < 1000) {
    return std::to_string(ns) + " ns";
  }
  constexpr const char* kUnits[] = {"us", "ms", "s"};
  double value = static_cast<double>(ns) / 1000;
  int unit = 0;
  for (; unit < 2 && std::abs(value) >= 999.5; ++unit) {
    value /= 1000;
  }
  const double size = std::abs(value);
  const int decimals = size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
  char text[32];
  std::snprintf(text, sizeof(text), "%.*f %s", decimals, value, kUnits[unit]);
  return text;
}

std::string FormatCount(int64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > (count < 0 ? 4U : 3U); end -= 3) {
    text.insert(end - 3, ",");
  }
  return text;
}

std::string Counted(int64_t count, std::string_view noun) {
  return Concat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string Join(const std::vector<std::string>& pieces,
                 std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    text.append(&piece == pieces.data() ? "" : separator).append(piece);
  }
  return text;
}

}  // namespace perf
}  // namespace cyber
}  // namespace apollo
