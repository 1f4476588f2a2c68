#ifndef CYBER_TOOLS_CYBER_PERF_EXPORT_RECORDING_NAMES_H_
#define CYBER_TOOLS_CYBER_PERF_EXPORT_RECORDING_NAMES_H_

#include <map>
#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Gives each Process.recording a name that no other recording in a fleet has,
// such as "20310504T120000Z-5d3f0a1c9be27768": its start, and a hash of its
// first process, both by the machines' own clocks. Paths, formats, the range of
// time and corrections of the clocks do not change it.
std::map<int, std::string> NameRecordings(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPORT_RECORDING_NAMES_H_
