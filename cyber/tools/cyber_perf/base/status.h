#ifndef CYBER_TOOLS_CYBER_PERF_BASE_STATUS_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_STATUS_H_

// The analyser reports every failure as an absl::Status. Its message is for the
// user: it names the cause and has no newline at its end. No caller looks at
// the code.

#include "absl/status/status.h"    // IWYU pragma: export
#include "absl/status/statusor.h"  // IWYU pragma: export
#include "absl/strings/str_cat.h"  // IWYU pragma: export

// Returns from the calling function if `expression`, a Status, is an error.
#define CYBER_PERF_RETURN_IF_ERROR(expression)                \
  do {                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) { \
      return status_;                                         \
    }                                                         \
  } while (false)

namespace apollo::cyber::perf {

// An error whose message is the pieces, joined as by absl::StrCat.
template <typename... Pieces>
absl::Status Error(const Pieces&... pieces) {
  return absl::UnknownError(absl::StrCat(pieces...));
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_STATUS_H_
