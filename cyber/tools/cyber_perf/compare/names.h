#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

// Whether `name` is `pattern`, or matches it as a shell glob in which * and ?
// match slashes too.
bool NameMatches(const std::string& pattern, absl::string_view name);

bool IsGlob(absl::string_view pattern);

// The channels of "A,B,C", without the spaces around them. Empty unless there
// are two or more and none is blank.
std::vector<std::string> SplitChain(absl::string_view chain);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_
