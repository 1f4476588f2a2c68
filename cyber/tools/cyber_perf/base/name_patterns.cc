#include "cyber/tools/cyber_perf/base/name_patterns.h"

#include <fnmatch.h>

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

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

bool NameMatches(const std::string& pattern, absl::string_view name) {
  const std::string terminated(name);
  // A backslash must match itself, because reports show odd bytes as \xNN.
  return pattern == name ||
         fnmatch(pattern.c_str(), terminated.c_str(), FNM_NOESCAPE) == 0;
}

bool IsSelected(const std::vector<std::string>& patterns,
                absl::string_view name) {
  return patterns.empty() ||
         absl::c_any_of(patterns, [&](const std::string& pattern) {
           return NameMatches(pattern, name);
         });
}

bool IsGlob(absl::string_view pattern) {
  return pattern.find_first_of("*?[") != absl::string_view::npos;
}

std::vector<std::string> SplitChain(absl::string_view chain) {
  std::vector<std::string> channels = absl::StrSplit(chain, ',');
  for (std::string& channel : channels) {
    absl::StripAsciiWhitespace(&channel);
    if (channel.empty()) {
      return {};
    }
  }
  return channels.size() >= 2 ? channels : std::vector<std::string>();
}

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
