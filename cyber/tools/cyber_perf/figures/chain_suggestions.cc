#include "cyber/tools/cyber_perf/figures/chain_suggestions.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxSuggestions = 8;
constexpr size_t kMaxPathsTried = 1000;
constexpr size_t kMaxPathLength = 16;

using Path = std::vector<std::string>;
using Graph = std::map<std::string, std::set<std::string>>;

// Adds each path that begins with `path` and cannot be made longer.
void Walk(const Graph& leads_to, Path* path, std::vector<Path>* paths) {
  bool extended = false;
  if (const auto next = leads_to.find(path->back());
      next != leads_to.end() && path->size() < kMaxPathLength) {
    for (const std::string& channel : next->second) {
      if (paths->size() < kMaxPathsTried &&
          !absl::c_linear_search(*path, channel)) {
        extended = true;
        path->push_back(channel);
        Walk(leads_to, path, paths);
        path->pop_back();
      }
    }
  }
  if (!extended && path->size() > 1) {
    paths->push_back(*path);
  }
}

}  // namespace

std::vector<Suggestion> SuggestChains(const std::vector<fact::Edge>& edges) {
  Graph leads_to;
  std::set<absl::string_view> has_input;
  std::set<std::pair<absl::string_view, absl::string_view>> sure_edges;
  for (const fact::Edge& edge : edges) {
    leads_to[std::string{edge.from}].emplace(edge.to);
    has_input.insert(edge.to);
    if (!edge.is_guess) {
      sure_edges.emplace(edge.from, edge.to);
    }
  }
  std::vector<Path> paths;
  for (const auto& [channel, next] : leads_to) {
    if (has_input.count(channel) == 0) {
      Path path = {channel};
      Walk(leads_to, &path, &paths);
    }
  }
  absl::c_stable_sort(
      paths, [](const Path& a, const Path& b) { return a.size() > b.size(); });
  paths.resize(std::min(paths.size(), kMaxSuggestions));
  std::vector<Suggestion> suggestions;
  for (const Path& path : paths) {
    const auto is_unsure = [&](const std::string& from, const std::string& to) {
      return sure_edges.count({from, to}) == 0;
    };
    suggestions.push_back(
        {path, absl::c_adjacent_find(path, is_unsure) != path.end()});
  }
  return suggestions;
}

}  // namespace apollo::cyber::perf
