#include "cyber/tools/cyber_perf/base/did_you_mean.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace apollo::cyber::perf {

namespace {

// Only this much of a name is compared, because the cost is quadratic.
constexpr size_t kMaxLength = 200;

// Counts the insertions, deletions, replacements and swaps of neighbours that
// turn `a` into `b`. A change of case costs nothing.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1,
                                        std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const bool differ =
          absl::ascii_tolower(a[i - 1]) != absl::ascii_tolower(b[j - 1]);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + differ});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string DidYouMean(absl::string_view typed,
                       const std::vector<std::string>& candidates) {
  typed = typed.substr(0, kMaxLength);
  const size_t tolerance = std::clamp<size_t>(typed.size() / 3, 1, 3);
  const std::string* best = nullptr;
  size_t best_distance = tolerance + 1;
  for (const std::string& candidate : candidates) {
    size_t distance = EditDistance(typed, candidate.substr(0, kMaxLength));
    if (typed.size() >= 3 && (absl::StrContains(candidate, typed) ||
                              absl::StartsWith(typed, candidate))) {
      distance = std::min(distance, tolerance);
    }
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best == nullptr ? "" : absl::StrCat(" Did you mean '", *best, "'?");
}

}  // namespace apollo::cyber::perf
