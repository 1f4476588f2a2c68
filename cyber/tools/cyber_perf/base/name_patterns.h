#ifndef CYBER_TOOLS_CYBER_PERF_BASE_NAME_PATTERNS_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_NAME_PATTERNS_H_

// Matches the names that a user types against those that exist.

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Returns whether `name` is `pattern`, or matches it as a shell glob in which *
// and ? match slashes too.
bool NameMatches(const std::string& pattern, absl::string_view name);

// Returns whether `name` matches one of `patterns`. An empty list selects every
// name.
bool IsSelected(const std::vector<std::string>& patterns,
                absl::string_view name);

bool IsGlob(absl::string_view pattern);

// Returns the channels of "A,B,C", without the spaces around them. The result
// is empty unless there are two or more and none is blank.
std::vector<std::string> SplitChain(absl::string_view chain);

// Returns " Did you mean 'CANDIDATE'?" for the candidate that `typed` most
// likely misspells or abbreviates, or an empty string if none is close.
std::string DidYouMean(absl::string_view typed,
                       const std::vector<std::string>& candidates);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_NAME_PATTERNS_H_
