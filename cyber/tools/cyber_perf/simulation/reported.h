#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_REPORTED_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_REPORTED_H_

// Looks up what a report says about a subject of the truth.

#include <map>
#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/simulation/scenario.h"
#include "cyber/tools/cyber_perf/simulation/truth.h"

namespace apollo::cyber::perf::simulation {

Subject SubjectOf(const Edge& edge);
// A chain's subject has all of its channels, however it was asked for.
Subject SubjectOf(const Chain& chain);

// Returns null if the report lacks it.
const Chain* FindChain(const Report& report, const Subject& subject);

// The keys are among those of Facts::figures. A figure that the report lacks is
// 0.
std::map<std::string, double> ReportedFigures(const Report& report,
                                              const Subject& subject);

// Returns whether a warning names the subject, a process that takes part in it,
// a file that was skipped, the clocks or the recordings.
bool WarnsOf(const Report& report, const Facts& facts,
             const Scenario& scenario);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_REPORTED_H_
