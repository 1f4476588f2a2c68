#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

struct Suggestion {
  std::vector<std::string> channels;
  // Whether any of its edges is a guess.
  bool is_guess = false;
};

// Returns the longest paths along `edges`, eight at most and the longest first.
std::vector<Suggestion> SuggestChains(const std::vector<fact::Edge>& edges);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_CHAIN_SUGGESTIONS_H_
