#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_LINK_SURVEY_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_LINK_SURVEY_H_

#include <vector>

#include "cyber/tools/cyber_perf/clocks/links.h"
#include "cyber/tools/cyber_perf/clocks/machines.h"
#include "cyber/tools/cyber_perf/clocks/message_sample.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// Reads into `sample` what it takes to follow the machines' clocks, and returns
// what FindLinks() makes of that. Short traces are read whole. Of long ones it
// reads a number of stretches that does not grow with their length.
std::vector<MachineLink> SurveyLinks(const Catalog& catalog,
                                     const Machines& machines,
                                     MessageSample* sample);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_LINK_SURVEY_H_
