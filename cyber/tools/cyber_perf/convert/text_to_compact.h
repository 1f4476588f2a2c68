#ifndef CYBER_TOOLS_CYBER_PERF_CONVERT_TEXT_TO_COMPACT_H_
#define CYBER_TOOLS_CYBER_PERF_CONVERT_TEXT_TO_COMPACT_H_

#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/convert/new_file.h"
#include "cyber/tools/cyber_perf/convert/step_offsets.h"
#include "cyber/tools/cyber_perf/trace/input_file.h"

namespace apollo::cyber::perf {

// Writes a .trace file from which CompactToText() gives back `input`, whatever
// bytes that has, and moves the clock steps along. An error is about `input`;
// `output` keeps its own.
absl::Status TextToCompact(const InputFile& input, StepOffsets* steps,
                           NewFile* output);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CONVERT_TEXT_TO_COMPACT_H_
