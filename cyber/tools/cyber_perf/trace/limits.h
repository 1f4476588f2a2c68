#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_

// What a trace may hold. docs/analysis_rules.md lists these limits.

#include <cstddef>

namespace apollo::cyber::perf {

// This includes the line's end. Files are read in blocks of this size.
constexpr size_t kMaxLineBytes = 256 << 10;
constexpr size_t kMaxNameBytes = 4096;
// A process may have this many channels, and this many tasks. Beyond that, only
// names that another process has used are read.
constexpr int kMaxNamesPerProcess = 50'000;
// This is for all processes. A name counts once for each that uses it.
constexpr size_t kMaxSources = 500'000;
constexpr size_t kMaxMetaBytes = 4 << 20;
constexpr int kMaxClockStepsPerFile = 1024;

// An event is sorted into its place if it is at most this many events late.
constexpr size_t kReorderEvents = 4096;

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
