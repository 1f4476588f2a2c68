#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_CONVERT_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_CONVERT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

struct Conversion {
  // The traces that were written, their sizes, and those of their originals.
  int64_t traces = 0;
  uint64_t bytes_written = 0;
  uint64_t bytes_read = 0;
  // These are whole sentences on what the new files lack.
  std::vector<std::string> warnings;
  // There is one for each file that was not converted.
  std::vector<std::string> errors;
};

// Writes each trace that `paths` name into `directory`, in `format` and with
// its .meta file. Subfolders are kept, and a trace that is in that format
// already is copied. What was compressed is written plain, unless it is cut or
// damaged. No file is ever changed or replaced, and none is left half
// written. On an error nothing was written.
absl::StatusOr<Conversion> Convert(const std::vector<std::string>& paths,
                                   TraceFormat format,
                                   const std::string& directory);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_CONVERT_H_
