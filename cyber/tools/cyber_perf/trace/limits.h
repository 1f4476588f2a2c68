#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_

// What a trace may hold. docs/analysis_rules.md lists these limits.

#include <cstddef>

namespace apollo::cyber::perf {

// This includes the line's end.
constexpr size_t kMaxLineBytes = 256 << 10;
// Files are read in blocks that stay in the processor's cache, and that hold
// about as many events in either format. A long line or frame is read in one
// that is sure to hold it.
constexpr size_t kTextReadBytes = 64 << 10;
constexpr size_t kCompactReadBytes = 8 << 10;
constexpr size_t kMaxReadBytes = 2 << 20;
// The last stamp of a file is looked for in this much of its text.
constexpr size_t kTailBytes = 16 << 10;

// A dictionary of a .trace file may have this many subjects, this many kinds,
// and this many bytes of names.
constexpr size_t kMaxDictionaryEntries = 1 << 17;
constexpr size_t kMaxDictionaryNameBytes = 1 << 20;

constexpr size_t kMaxNameBytes = 4096;
// A process may have this many channels, and this many tasks. Beyond that, only
// names that another process has used are read.
constexpr int kMaxNamesPerProcess = 50'000;
// This is for all processes. A name counts once for each that uses it.
constexpr size_t kMaxSources = 500'000;
// Writer ids and named readers make variants of a channel's source. An event
// that would pass one of these limits has the source without either. Released
// programs may have put a different text in each adder that now names a reader.
constexpr int kMaxReadersPerChannel = 64;
constexpr int kMaxVariantsPerProcess = 50'000;
constexpr size_t kMaxVariants = 500'000;
constexpr size_t kMaxMetaBytes = 4 << 20;
constexpr int kMaxClockStepsPerFile = 1024;

// An event is sorted into its place if it is at most this many events late.
constexpr size_t kReorderEvents = 4096;

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_LIMITS_H_
