#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_FILE_TALLY_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_FILE_TALLY_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// What the reading of a file has met so far.
struct FileTally {
  static constexpr size_t kMaxDamageSpans = 256;
  // A thread that is preempted between stamping and queueing is not this late.
  static constexpr int64_t kSuspectStepBackNs = 100'000'000;

  // This includes the bad lines and the unknown events.
  int64_t events = 0;
  int64_t bad_lines = 0;
  int64_t first_bad_line = 0;
  // The stretches of a .trace file that are cut, damaged or missing.
  int64_t damaged_places = 0;
  uint64_t damaged_bytes = 0;
  uint64_t first_damaged_byte = 0;
  // The times between the events around bad lines and damaged places, on the
  // timeline. Once the list is full, its last span grows.
  std::vector<TimeSpan> damage;
  int64_t unknown_events = 0;
  // These events were left out, because their process has too many names.
  int64_t excess_channel_events = 0;
  int64_t excess_task_events = 0;
  // These events and causes were read without their writer id and their reader,
  // because their process has too many of those.
  int64_t missing_variants = 0;
  // The furthest that a stamp lies behind the previous one, and where.
  int64_t step_back_ns = 0;
  int64_t step_back_line = 0;
  // These events were too far from their place to be sorted into it.
  int64_t late_events = 0;
  // The file is at least this long. It may have grown since it was inspected.
  uint64_t bytes = 0;
  // An error if reading stopped before the end.
  absl::Status status;

  // These are set at the end of the file.
  bool read_from_start_to_end = false;
  int64_t read_until_ns = 0;
  bool truncated = false;
  // It is truncated within a block, which may have held many events.
  bool ends_in_damage = false;
  bool closed = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_FILE_TALLY_H_
