#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_BADNESS_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_BADNESS_H_

// The order of "worst first". docs/report.md gives the rule to users.

#include <cstdint>
#include <tuple>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// The worst thing about a row. Any of a later kind is worse than all of an
// earlier one, and `size` decides within a kind.
struct Badness {
  enum Kind {
    kSlow,      // The size is the longest time, in nanoseconds.
    kOverruns,  // For these four, it is a share of the runs or the messages.
    kMaybeMissed,
    kSkips,
    kLoss,
    kStall,  // For these two, it is the length.
    kStop,
    kEarlyExit,  // For these two, it is larger for an earlier end.
    kDeath,
  };

  bool is_fault() const { return kind != kSlow; }

  Kind kind = kSlow;
  double size = 0;
};

inline bool operator<(const Badness& a, const Badness& b) {
  return std::tie(a.kind, a.size) < std::tie(b.kind, b.size);
}

inline Badness Slowness(int64_t ns) {
  return {Badness::kSlow, static_cast<double>(ns)};
}

// A Stall that is not set is not bad at all.
Badness BadnessOf(const Stall& stall);

// These leave out each Stall, which names a process of its own.
Badness BadnessOfFigures(const Reader& reader);
Badness BadnessOfFigures(const Consumer& consumer);
Badness BadnessOfFigures(const Task& task);

Badness BadnessOf(const Reader& reader);
Badness BadnessOf(const Consumer& consumer);
Badness BadnessOf(const Task& task);
// This covers its readers, but not its consumers.
Badness BadnessOf(const Channel& channel);
Badness BadnessOf(const Service& service);
Badness BadnessOf(const Chain& chain);
// This covers its early end and its stops.
Badness BadnessOf(const Process& process);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_BADNESS_H_
