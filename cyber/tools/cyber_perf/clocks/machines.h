#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_MACHINES_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_MACHINES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/clocks/given_offsets.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"

namespace apollo::cyber::perf {

// The processes that read one clock. Each boot of a computer is a machine.
struct Machine {
  // As in a MachineClock.
  std::string name;
  std::vector<int> processes;
  // From the start of its first process to the end of its last, on its clock.
  TimeSpan life;
  std::optional<int64_t> given_offset_ns;
};

// Elsewhere a machine is known by its index in `all`.
struct Machines {
  static constexpr int kNone = -1;

  // A process without a .meta file has a machine only if `given` names its
  // folder. It is an error if a name there fits no machine, or several.
  static absl::StatusOr<Machines> Of(const Catalog& catalog,
                                     const GivenOffsets& given);

  // Those with more processes come first, and equals by their names.
  std::vector<Machine> all;
  // These are by process. A life is on its machine's clock, and may be empty.
  std::vector<int> machine_of;
  std::vector<TimeSpan> life_of;
};

// Returns the .meta file of the first part that has one, or null.
const Meta* MetaOf(const TraceProcess& process);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_MACHINES_H_
