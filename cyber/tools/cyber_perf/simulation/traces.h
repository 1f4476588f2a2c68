#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_TRACES_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_TRACES_H_

#include <set>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/history.h"
#include "cyber/tools/cyber_perf/simulation/plan.h"
#include "cyber/tools/cyber_perf/simulation/random.h"

namespace apollo::cyber::perf::simulation {

// The ways in which the events of a span of time fail to reach the analyser.
// The order matters: up to kPaused the events are never written, after
// kCutShort whole parts are struck, and from kDataDeleted on a file is left
// unreadable.
enum class Damage {
  kNone,
  kDropped,
  kDroppedAndMetaEmptied,
  kPaused,
  kBadBytes,
  kCutShort,
  kPartDeleted,
  kDataDeleted,
  kEmptied,
  kCompressed,
  kCompressedAndRenamed,
  kGarbage,
};

struct Clock {
  Nanos Stamp(Nanos time) const {
    return origin + time + time * drift_ppm / 1'000'000 +
           (time >= step_time ? step : 0);
  }

  Nanos origin = 0;
  Nanos step_time = kForever;
  Nanos step = 0;
  bool step_is_omitted = false;
  // A clock that has a step does not drift.
  int drift_ppm = 0;
};

// What one process leaves on the disk.
struct Trace {
  // The names of all its files begin with this, and those of no other trace.
  std::string Stem() const;

  Process process;
  int pid = 0;
  std::string host;
  std::string folder;
  bool is_stock = false;
  Clock clock;
  // They are in the order of time, and include those that the damage hides.
  std::vector<Event> events;
  std::set<Nanos> rotations;
  Damage damage = Damage::kNone;
  Span damaged;
};

// Returns the unspoilt trace of each process. `origin` is the wall-clock time
// at which the recording starts.
std::vector<Trace> Record(const History& history, Nanos origin, int first_pid,
                          Random& random);

void Write(const Trace& trace, const std::string& directory);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_TRACES_H_
