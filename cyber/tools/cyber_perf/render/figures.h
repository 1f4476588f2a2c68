#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_FIGURES_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace apollo {
namespace cyber {
namespace perf {

// "9.98 Hz", "1.25 kHz".
std::string FormatRate(double hz);

// A fraction of 1 as "0.25%" or "37.5%". Only zero is "0%".
std::string FormatShare(double share);

// A time since the start of the trace, as --from takes it: "+1.234 s". It is
// cut off, not rounded, so that a range from there includes the moment.
std::string FormatOffset(int64_t ns);

// `text` as one word of a POSIX shell's command line.
std::string ShellWord(std::string_view text);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_FIGURES_H_
