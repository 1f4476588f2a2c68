#include "cyber/tools/cyber_perf/base/text.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace apollo::cyber::perf {

namespace {

// Returns the length of the printable character that `text` begins with, or 0.
size_t PrintableLength(absl::string_view text) {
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
  // Line separators and bidirectional controls would break or reorder a line.
  const bool layout =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool valid = code >= kLowest[length] && code <= 0x10ffff && !surrogate;
  return valid && !layout ? length : 0;
}

std::string ThreeDigits(double value, absl::string_view unit) {
  const double size = std::abs(value);
  const int decimals = size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
  return absl::StrFormat("%.*f%s", decimals, value, unit);
}

}  // namespace

std::string Printable(absl::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (const size_t length = PrintableLength(bytes)) {
      text.append(bytes.data(), length);
      bytes.remove_prefix(length);
    } else {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<uint8_t>(bytes[0]));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

absl::string_view WithoutByteOrderMark(absl::string_view text) {
  return absl::StripPrefix(text, "\xef\xbb\xbf");
}

std::string ShellWord(absl::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/_-.,:=+", c);
  };
  if (!text.empty() && absl::c_all_of(text, is_plain)) {
    return std::string{text};
  }
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

std::string FormatDuration(int64_t ns) {
  if (ns > -1000 && ns < 1000) {
    return absl::StrCat(ns, " ns");
  }
  constexpr const char* kUnits[] = {" us", " ms", " s"};
  double value = static_cast<double>(ns) / 1000;
  int unit = 0;
  for (; unit < 2 && std::abs(value) >= 999.5; ++unit) {
    value /= 1000;
  }
  return ThreeDigits(value, kUnits[unit]);
}

std::string FormatOffset(int64_t ns) {
  const int64_t whole_ms = ns / 1'000'000;
  return absl::StrFormat("%+.3f s", static_cast<double>(whole_ms) / 1e3);
}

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

std::string FormatCount(int64_t count) {
  std::string text = absl::StrCat(count);
  const size_t first_group_end = count < 0 ? 4 : 3;
  for (size_t end = text.size(); end > first_group_end; end -= 3) {
    text.insert(end - 3, ",");
  }
  return text;
}

std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

}  // namespace apollo::cyber::perf
