#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_READ_AHEAD_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_READ_AHEAD_H_

#include <functional>

#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

// Hands each of the merger's batches to `consume`, on the calling thread, while
// a second thread reads the next few. Returns the merger's error, if any.
absl::Status ReadAhead(Merger* merger,
                       const std::function<void(const Batch&)>& consume);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_READ_AHEAD_H_
