#ifndef CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_

#include <string>

#include "cyber/time/duration.h"
#include "cyber/tools/cyber_perf/report/options.h"

namespace apollo::cyber::perf {

// Shows the traces in `directory` once per `interval`, `count` times or, given
// 0, until the user quits. On a terminal an endless run redraws one screen;
// otherwise snapshots follow each other as plain text. Returns false, with the
// cause in `error`, if reading or writing fails.
bool RunTop(const std::string& directory, const AnalysisOptions& options,
            Duration interval, int count, std::string* error);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_TOP_H_
