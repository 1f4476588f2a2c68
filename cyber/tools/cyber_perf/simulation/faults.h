#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_FAULTS_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_FAULTS_H_

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/plan.h"
#include "cyber/tools/cyber_perf/simulation/random.h"

namespace apollo::cyber::perf::simulation {

// It says where the evidence lies, so that a spoil can hide it.
struct Fault {
  std::string name;
  int program = 0;
  Span when;
};

// Tries to break `plan` in one random way, which may not suit it.
std::optional<Fault> TryFault(Plan& plan, Random& random);
std::vector<std::string> FaultNames();

// Returns a span that begins once every channel flows, and ends early enough
// for a trace to show what is absent in it.
Span AnyWindow(const Plan& plan, Random& random);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_FAULTS_H_
