#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_TRUTH_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_TRUTH_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/simulation/history.h"

namespace apollo::cyber::perf::simulation {

struct Subject {
  bool operator<(const Subject& other) const {
    return std::tie(kind, name, program) <
           std::tie(other.kind, other.name, other.program);
  }

  // It is "channel", "task" or "chain", as in a budget. With flows it may also
  // be "consumer", "service" or "edge", on which there are no limits.
  std::string kind;
  // An edge's name is "FROM,TO,TASK". A consumer's name tells its channel.
  std::string name;
  // Tasks of one name are judged apart for each program.
  int program = 0;
};

// A figure is a single value unless its definition leaves room, as it does for
// a load where no closing stamp says when the process ended. The analyser is
// held only to what is true of the whole range.
struct Range {
  double low = 0;
  double high = 0;
};

struct Facts {
  // The keys are "sent", "received", "lost", "lost_percent", "rate_hz", "runs",
  // "load_percent", "callbacks", "skipped", "messages", and the statistics of
  // times, such as "latency.p99".
  std::map<std::string, Range> figures;
  // These take part, each as the index of a recording and of its process.
  std::set<std::pair<int, int>> processes;
  // These are its own name and, for a chain, those of its channels and tasks.
  std::set<std::string> names;
};

using Truth = std::map<Subject, Facts>;

// Returns "A,Z" for the chain "A,B,Z". It returns nothing if A also leads to Z
// directly, since that name then means the direct way.
std::optional<std::string> EndsOf(const Subject& chain, const Truth& truth);

// Returns the figures of all `recordings` taken together.
Truth TruthOf(absl::Span<const History> recordings);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_TRUTH_H_
