#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/machine_clock.h"

namespace apollo::cyber::perf {

// Tells from the messages between two machines whether their clocks disagree
// even after any correction, and else how closely they are known to agree.
// Without .meta files, each process counts as a machine, and only a negative
// latency, or other machines in the recording, put their clocks in doubt.
class ClockCheck {
 public:
  // Adds the pairs of clocks to `report`, which must have its processes. The
  // catalog and the figures must outlive this.
  ClockCheck(const Catalog& catalog, const Figures& figures, Report* report);

  // Returns the weakest relation between the clock of one of `processes` and
  // that of one of `others`, while both lived within the report's time. With
  // `sends`, only the time from the first of those to the last counts.
  ClockRelation Between(const std::vector<int>& processes,
                        const std::vector<int>& others,
                        const SendFigures* sends = nullptr) const;

  // Returns null unless messages passed between the processes' machines.
  const ClockPair* PairOf(int process, int other) const;

  bool HasDisagreement() const;

  // Whether some clock may be off by enough to hide an early end.
  bool has_distant_clock() const { return has_distant_clock_; }

 private:
  using MachinePair = std::pair<int, int>;

  MachinePair MachinesOf(int process, int other) const;
  const MachineClock* ClockOf(int process) const;
  void FindMixedRecordings();
  ClockRelation RelationOf(int process, int other,
                           const SendFigures* sends) const;
  void Compare(int writer, const SendFigures& sends,
               const ReaderFigures& reader, const Report& report);

  const Catalog& catalog_;
  const Coverage& coverage_;
  const TimeSpan covered_;
  // The recordings with several machines whose clocks are not given as equal.
  std::set<int> mixed_recordings_;
  std::map<MachinePair, ClockPair> pairs_;
  std::map<MachinePair, ClockRelation> relations_;
  bool has_distant_clock_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_
