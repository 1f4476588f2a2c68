#ifndef CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_

#include <string>

#include "absl/status/status.h"

#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/report/options.h"

namespace apollo::cyber::perf {

// Shows the traces in `directory` once per `interval`. It stops after `count`
// snapshots or, if `count` is 0, when the user quits. With a `count` of 0 on a
// terminal it redraws one screen; otherwise it prints the snapshots one after
// the other. Returns an error if reading or writing fails.
absl::Status ShowLive(const std::string& directory,
                      const AnalysisOptions& options, Duration interval,
                      int count);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_
