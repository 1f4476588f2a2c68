#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_

#include <map>
#include <utility>

#include "cyber/tools/cyber_perf/figures/figures.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Tells from the messages between two machines whether their clocks disagree.
// Without .meta files, each process counts as a machine, and only a negative
// latency shows that two of them have different clocks.
class ClockCheck {
 public:
  // Adds the pairs of clocks to `report`, which must have its processes. The
  // figures must outlive this.
  ClockCheck(const Figures& figures, Report* report);

  // Returns null unless the clocks of the two processes are seen to disagree.
  const ClockPair* Disagreement(int process, int other) const;
  bool HasDisagreement() const;

  // Whether some clock may be off by enough to hide an early end.
  bool has_distant_clock() const { return has_distant_clock_; }

 private:
  using MachinePair = std::pair<int, int>;

  MachinePair MachinesOf(int process, int other) const;
  void Compare(int writer, const ReaderFigures& reader, const Report& report);

  const Coverage& coverage_;
  std::map<MachinePair, ClockPair> pairs_;
  bool has_distant_clock_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CLOCK_CHECK_H_
