#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_PIPED_TRACE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_PIPED_TRACE_H_

#include <string>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

// Is InspectTrace() for a pipe, which it first reads to its end. From then on,
// InputFile::Open() takes `path` too. It is an error if the pipe held several
// files, since nothing would tell which of them are parts of one process.
absl::StatusOr<TraceFile> InspectPipe(const std::string& path);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_PIPED_TRACE_H_
