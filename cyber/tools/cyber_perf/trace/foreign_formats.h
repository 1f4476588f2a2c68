#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_FOREIGN_FORMATS_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_FOREIGN_FORMATS_H_

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// This many of a file's first bytes show its format.
constexpr size_t kFormatMarkBytes = 512;

// If a file begins, once it is unpacked, like a format that the analyser does
// not read, returns an error that tells the user what to do with it.
absl::Status RefuseForeignFormats(absl::string_view head);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_FOREIGN_FORMATS_H_
