#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Returns the longest paths along `edges`, eight at most and the longest first.
// Each lists the names of its channels.
std::vector<std::vector<std::string>> SuggestChains(
    const std::vector<fact::Edge>& edges);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_
