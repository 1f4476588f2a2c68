#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_SCENARIO_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_SCENARIO_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/history.h"
#include "cyber/tools/cyber_perf/simulation/random.h"
#include "cyber/tools/cyber_perf/simulation/traces.h"

namespace apollo::cyber::perf::simulation {

// A random system, what happened in each of its recordings, and their traces.
struct Scenario {
  std::vector<History> recordings;
  // This is a recording of the same system without any fault.
  History without_faults;
  // There is one list for each recording, with a trace for each process.
  std::vector<std::vector<Trace>> traces;
  // It is true if the system has no fault, and its traces no spoil.
  bool is_sound = true;
  // It is true if the traces hold every event, and their stamps are right.
  bool is_whole = true;
  // These are the varieties, faults and spoils that it has.
  std::vector<std::string> traits;
};

Scenario MakeScenario(Tracing tracing, Random& random);

// Returns every trait that a scenario can have. For kFlows, this leaves out the
// varieties that it shares with kStages.
std::vector<std::string> AllTraits(Tracing tracing);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_SCENARIO_H_
