#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_GRAPH_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_GRAPH_H_

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/edge_survey.h"

namespace apollo::cyber::perf {

// Channels, of which each leads to the next.
using Path = std::vector<std::string>;

// Finds paths along the edges between channels. No path has a channel twice,
// and none passes through a service where its caller's input leads to the same
// output directly.
class ChannelGraph {
 public:
  static constexpr size_t kMaxWays = 32;

  struct Ways {
    std::vector<Path> paths;
    // Whether there are more than these.
    bool is_cut_short = false;
  };

  explicit ChannelGraph(const EdgeSet& edges);

  // Returns the longest paths from channels that nothing leads to, eight at
  // most and the longest first. Paths with ends of their own are preferred.
  std::vector<Path> MainPaths() const;

  // Fills in the channels between each two of `stops` in every way that there
  // is, up to kMaxWays. Two that no path joins stay as they are, so the result
  // always has a path. Among three stops or more, so do two that an edge joins.
  Ways WaysThrough(const Path& stops) const;

 private:
  using Channels = std::set<std::string>;

  Path Starts() const;
  bool IsDetour(const Path& so_far, const std::string& next) const;
  const Channels& After(const std::string& channel) const;
  Channels LeadingTo(const std::string& channel) const;
  Ways WaysBetween(const std::string& from, const std::string& to) const;

  // Visits the paths that begin with `path` and go on through channels that
  // `may_enter` accepts, where they cannot be made longer. Returns false if it
  // has used up `steps_left`.
  bool Walk(
      const std::function<bool(const Path&, const std::string&)>& may_enter,
      const std::function<void(const Path&)>& visit, Path* path,
      int* steps_left) const;

  std::map<std::string, Channels> leads_to_;
  Channels sometimes_uncaused_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHANNEL_GRAPH_H_
