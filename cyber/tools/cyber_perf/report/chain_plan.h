#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_PLAN_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_PLAN_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/figures/channel_graph.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// A chain to follow, with every one of its channels.
struct PlannedChain {
  bool operator==(const PlannedChain& other) const {
    return channels == other.channels && requested == other.requested;
  }

  Path channels;
  // These are as in the message Chain.
  std::string requested = {};
  bool has_more_ways = false;
};
using ChainPlan = std::vector<PlannedChain>;

// Returns the ways along `edges` for each of the options' chains. If there are
// none and the options want them, it returns the main paths that have a channel
// to show.
ChainPlan PlanChains(const AnalysisOptions& options, const EdgeSet& edges);

// `report` has the chains of `plan`, in its order. This sorts the ways of each
// request, the direct one first and then the slowest, and names the first after
// the request.
void NameChains(const ChainPlan& plan, Report* report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_PLAN_H_
