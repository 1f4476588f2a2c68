#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_ALIGN_MACHINES_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_ALIGN_MACHINES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/clocks/given_offsets.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

struct Alignment {
  // As AlignClocks() gives them.
  std::vector<TimelineStep> steps;
  // It is 0 unless some offset had to be estimated.
  uint64_t bytes_read = 0;
};

// Puts all files onto one timeline: calls AlignClocks(), and if there are
// several machines gives their files a MachineClock. Call it once for a
// catalog. The result depends on nothing but the arguments.
//
// It is an error if a given host fits no machine, or several.
absl::StatusOr<Alignment> AlignMachines(const GivenOffsets& given,
                                        Catalog* catalog);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_ALIGN_MACHINES_H_
