#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_FIELDS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_FIELDS_H_

// What a report says of the clocks that were corrected.

#include <map>
#include <string>

#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/machine_clock.h"

namespace apollo::cyber::perf {

ClockPair::Tie FieldOf(ClockTie tie);

// Returns whether any message of the channel was paired with its send.
inline bool HasPairs(const Channel& channel) {
  return channel.latency().count() + channel.latency_spread().count() > 0;
}

// Adds an entry for each machine whose stamps are moved.
void AddClockCorrections(const Catalog& catalog, Report* report);

// Returns sentences on how far the clock was off, and what was done.
std::string Describe(const ClockCorrection& correction);

// Returns a sentence to append to the headline of a message whose time is known
// only in part, and otherwise "".
const char* CaveatOnClocks(const Report& report,
                           const Explanation& explanation);

// Tells from a report's outline which messages have no latency, since their
// machines' clocks were only lined up.
class LinedUpClocks {
 public:
  LinedUpClocks() = default;
  explicit LinedUpClocks(const Report& outline);

  // Both are indexes into Report.processes.
  bool LieBetween(int writer, int reader) const;

 private:
  // This has the index of the correction of each process that is lined up.
  std::map<int, int> corrections_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_FIELDS_H_
