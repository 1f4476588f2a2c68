#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_STAMP_SEARCH_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_STAMP_SEARCH_H_

// Finds a time in a trace file of either format, in a few dozen small reads.

#include <cstdint>

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// Returns an offset shortly before the first event at `stamp_ns` on the
// timeline. It is 0 if the file cannot be searched, as when it has clock steps.
uint64_t OffsetBefore(const TraceFile& file, int64_t stamp_ns);

// Returns whether the stamps rise, as seen at doubling distances on both sides
// of `offset`. A step back of the clock that makes the time at `offset` come
// twice is then ruled out, since it would lie within its own size of there.
bool RisesAround(const TraceFile& file, uint64_t offset);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_STAMP_SEARCH_H_
