#include "cyber/tools/cyber_perf/report/chain_plan.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

ChainPlan PlanChains(const AnalysisOptions& options, const EdgeSet& edges) {
  const ChannelGraph graph(edges);
  ChainPlan plan;
  for (Path stops : options.chains) {
    absl::c_transform(stops, stops.begin(), Printable);
    const ChannelGraph::Ways ways = graph.WaysThrough(stops);
    for (const Path& path : ways.paths) {
      plan.push_back({path, absl::StrJoin(stops, ","), ways.is_cut_short});
    }
  }
  if (options.chains.empty() && options.main_paths) {
    for (const Path& path : graph.MainPaths()) {
      if (!options.name_filter || absl::c_any_of(path, options.name_filter)) {
        plan.push_back({path});
      }
    }
  }
  return plan;
}

void NameChains(const ChainPlan& plan, Report* report) {
  const auto chains = report->mutable_chains()->pointer_begin();
  for (size_t i = 0; i < plan.size(); ++i) {
    chains[i]->set_requested(plan[i].requested);
    chains[i]->set_has_more_ways(plan[i].has_more_ways);
  }
  const auto end = report->mutable_chains()->pointer_end();
  for (auto first = chains; first != end && !(*first)->requested().empty();) {
    const std::string requested = (*first)->requested();
    const auto last = std::find_if(first, end, [&](const Chain* chain) {
      return chain->requested() != requested;
    });
    const auto rank = [&](const Chain& chain) {
      return std::pair(chain.name() == requested, chain.latency().p50_ns());
    };
    std::stable_sort(first, last, [&](const Chain* a, const Chain* b) {
      return rank(*a) > rank(*b);
    });
    (*first)->set_name(requested);
    first = last;
  }
}

}  // namespace apollo::cyber::perf
