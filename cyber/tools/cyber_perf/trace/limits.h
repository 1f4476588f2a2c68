#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace apollo::cyber::perf {

// What a trace may hold. docs/analysis_rules.md lists these.

// With its line end. Files are read in blocks of this size.
constexpr size_t kMaxLineBytes = 256 << 10;
constexpr size_t kMaxNameBytes = 4096;
// Channels and tasks together.
constexpr size_t kMaxNames = 50'000;
// The same, where a name counts once for each process that uses it.
constexpr size_t kMaxSources = 500'000;
constexpr size_t kMaxMetaBytes = 4 << 20;
constexpr int kMaxClockStepsPerFile = 1024;

// A line is put in its place if it is no more than this many lines late.
constexpr size_t kReorderLines = 4096;

// In the year 2116. Stamps lie between 0 and this, so that the sum or the
// difference of two cannot overflow.
constexpr int64_t kMaxStampNs = (int64_t{1} << 62) - 1;

// `shift_ns` must lie within kMaxStampNs of 0.
constexpr int64_t Shifted(int64_t stamp_ns, int64_t shift_ns) {
  return std::clamp<int64_t>(stamp_ns + shift_ns, 0, kMaxStampNs);
}

constexpr int64_t AddShifts(int64_t first_ns, int64_t second_ns) {
  return std::clamp(first_ns + second_ns, -kMaxStampNs, kMaxStampNs);
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
