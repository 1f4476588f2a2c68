#include "cyber/tools/cyber_perf/render/figures.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>

namespace apollo {
namespace cyber {
namespace perf {

namespace {

std::string WithUnit(double value, int decimals, const char* unit) {
  char text[64];
  std::snprintf(text, sizeof(text), "%.*f%s", decimals, value, unit);
  return text;
}

std::string ThreeDigits(double value, const char* unit) {
  const double size = std::abs(value);
  return WithUnit(value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0, unit);
}

}  // namespace

std::string FormatRate(double hz) {
  if (hz >= 999.5e3) {
    return ThreeDigits(hz / 1e6, " MHz");
  }
  return hz >= 999.5 ? ThreeDigits(hz / 1e3, " kHz") : ThreeDigits(hz, " Hz");
}

std::string FormatShare(double share) {
  if (share == 0) {
    return "0%";
  }
  return std::abs(share) < 0.0001 ? "<0.01%" : ThreeDigits(share * 100, "%");
}

std::string FormatOffset(int64_t ns) {
  const int64_t whole_ms = ns / 1'000'000;
  return (whole_ms < 0 ? "" : "+") +
         WithUnit(static_cast<double>(whole_ms) / 1e3, 3, " s");
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) ||
           std::string_view("/_-.,:=+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) {
    return std::string(text);
  }
  std::string word = "'";
  for (const char c : text) {
    word += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return word + "'";
}

}  // namespace perf
}  // namespace cyber
}  // namespace apollo
