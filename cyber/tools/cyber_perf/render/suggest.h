#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_SUGGEST_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_SUGGEST_H_

#include <string>
#include <string_view>
#include <vector>

namespace apollo {
namespace cyber {
namespace perf {

// " Did you mean 'CANDIDATE'?" for the candidate that `typed` most likely
// misspells or begins. Empty if none is close.
std::string DidYouMean(std::string_view typed,
                       const std::vector<std::string>& candidates);

}  // namespace perf
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_SUGGEST_H_
