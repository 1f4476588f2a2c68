#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_SPOILS_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_SPOILS_H_

#include <optional>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/random.h"
#include "cyber/tools/cyber_perf/simulation/traces.h"

namespace apollo::cyber::perf::simulation {

// Tries to spoil the traces of one recording in one random way, aimed at what
// `victim`, which is one of them, did in the span `when`. Returns the name of
// the spoil, unless it did not suit or no trace could have revealed it.
std::optional<std::string> TrySpoil(std::vector<Trace>& traces, Trace& victim,
                                    Span when, const History& history,
                                    Random& random);
std::vector<std::string> SpoilNames();

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_SPOILS_H_
