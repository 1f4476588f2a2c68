#ifndef CYBER_TOOLS_CYBER_PERF_BASE_DID_YOU_MEAN_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_DID_YOU_MEAN_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Returns " Did you mean 'CANDIDATE'?" for the candidate that `typed` most
// likely misspells or abbreviates, or an empty string if none is close.
std::string DidYouMean(absl::string_view typed,
                       const std::vector<std::string>& candidates);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_DID_YOU_MEAN_H_
