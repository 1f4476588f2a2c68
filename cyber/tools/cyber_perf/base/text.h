#ifndef CYBER_TOOLS_CYBER_PERF_BASE_TEXT_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_TEXT_H_

// Names and numbers as the analyser shows them.

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"      // IWYU pragma: export
#include "absl/strings/string_view.h"  // IWYU pragma: export

namespace apollo::cyber::perf {

// Returns `bytes` as UTF-8 that is safe on a terminal: control characters, and
// bytes that are not UTF-8, become \xNN.
std::string Printable(absl::string_view bytes);

// Returns `text` without the mark that some editors put before UTF-8.
absl::string_view WithoutByteOrderMark(absl::string_view text);

// Returns `text` as one word of a POSIX shell's command line.
std::string ShellWord(absl::string_view text);

// Three significant digits in a fitting unit: "850 ns", "12.3 ms", "-2.00 s".
std::string FormatDuration(int64_t ns);

// A time since the start of the trace, as --from takes it: "+1.234 s". It is
// cut off, not rounded, so that a range from there includes the moment.
std::string FormatOffset(int64_t ns);

// "9.98 Hz", "1.25 kHz".
std::string FormatRate(double hz);

// A fraction of 1 as "0.25%" or "37.5%". Only zero is "0%".
std::string FormatShare(double share);

// "12,000".
std::string FormatCount(int64_t count);

// "1 line", "12,000 lines". `noun` must form its plural with an s.
std::string Counted(int64_t count, absl::string_view noun);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_TEXT_H_
