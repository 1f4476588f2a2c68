#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

namespace apollo {
namespace cyber {
namespace perf {

// Whether `name` is `pattern`, or matches it as a shell glob in which * and ?
// match slashes too.
bool NameMatches(const std::string& pattern, std::string_view name);

bool IsGlob(std::string_view pattern);

// The channels of "A,B,C", without the spaces around them. Empty unless there
// are two or more and none is blank.
std::vector<std::string> SplitChain(std::string_view chain);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_NAMES_H_
