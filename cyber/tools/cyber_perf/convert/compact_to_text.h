#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_COMPACT_TO_TEXT_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_COMPACT_TO_TEXT_H_

#include <cstdint>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/convert/new_file.h"
#include "cyber/tools/cyber_perf/convert/step_offsets.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"

namespace apollo::cyber::perf {

// What a .data file lacks of the .trace file that it was made from.
struct LeftOut {
  int64_t writer_ids = 0;
  int64_t sends_with_causes = 0;
  int64_t usages = 0;
  int64_t stops = 0;
  // Each of these became a bad line, so that a report still tells of it.
  int64_t damaged_places = 0;
};

// Writes the .data form of `input`, and moves the clock steps along. An error
// is about `input`; `output` keeps its own.
absl::StatusOr<LeftOut> CompactToText(const InputFile& input,
                                      StepOffsets* steps, NewFile* output);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_COMPACT_TO_TEXT_H_
