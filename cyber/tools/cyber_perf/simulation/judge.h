#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_JUDGE_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_JUDGE_H_

// Judges the analyser on random systems whose truth is known:
//
//   Score score;
//   for (uint64_t seed = 1; seed <= 100; ++seed) {
//     for (const std::string& miss :
//          Judge(Tracing::kFlows, seed, /*keep=*/"", &score)) {
//       std::cout << miss << '\n';
//     }
//   }
//
// A seed gives a plan (plan.h), which may get faults (faults.h). Playing it
// gives a history (history.h), from which come both the truth (truth.h) and the
// traces (traces.h), which may get spoils (spoils.h).

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/plan.h"

namespace apollo::cyber::perf::simulation {

struct Bar {
  int64_t tried = 0;
  int64_t missed = 0;
};

struct Score {
  // `check` must not pass a limit that the truth breaks.
  Bar broken_limits;
  // A figure must be within 1% of the truth, or else have a warning.
  Bar figures;
  // No warning excuses these. Where the traces are whole, the counts of
  // callbacks, skips and edges must be exact, an `exact` chain must be within
  // 1%, and recorded ways must be found. No edge may ever be invented.
  Bar flows;
  // A sound, fully traced system must pass a budget just looser than its truth,
  // if `check` is told that its clocks agree.
  Bar sound_systems;
  // A latency between two machines must be within its stated uncertainty of the
  // truth, or else be unseen. This many were of a clock that was corrected.
  Bar uncertainties;
  int64_t corrected_latencies = 0;

  // These are the varieties, faults and spoils that the systems had.
  std::set<std::string> traits;
  // These are the broken limits tried, such as "task wait.p99 by glob".
  std::set<std::string> kinds_of_limit;
};

// Adds one system to `score`, and returns a line for each miss. If there is one
// and `keep` is not empty, the traces and budgets are left in `keep`/SEED. It
// redirects std::cerr while it runs, so it is not thread-safe.
std::vector<std::string> Judge(Tracing tracing, uint64_t seed,
                               const std::string& keep, Score* score);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_JUDGE_H_
