#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "cyber/tools/cyber_perf/trace/meta.h"

namespace apollo::cyber::perf {

// What reading a file turned up.
struct FileTally {
  int64_t events = 0;
  int64_t bad_lines = 0;
  int64_t first_bad_line = 0;
  int64_t unknown_events = 0;
  bool truncated = false;
  bool closed = false;
  // The furthest that a stamp lies behind the one above it, and where.
  int64_t step_back_ns = 0;
  int64_t step_back_line = 0;
  // Lines too far from their place to be sorted into it.
  int64_t late_lines = 0;
  // Why reading stopped before the end, or empty.
  std::string failure;
};

// A .data file and its .meta file.
struct TraceFile {
  std::string path;
  uint64_t size = 0;
  std::optional<Meta> meta;
  // A warning if the .meta file is there but unusable.
  std::string meta_problem;

  // From a look at the file's two ends. One stands in for the other if it is
  // missing. There are none if the file ends within its first line.
  bool has_stamps = false;
  int64_t opening_ns = 0;
  int64_t first_event_ns = 0;
  int64_t last_ns = 0;

  // What moves the file's first stamps onto the common timeline.
  int64_t shift_ns = 0;

  // How far reading has got. Reading may also begin in the middle of a file.
  uint64_t offset = 0;
  bool begun_midway = false;
  bool finished = false;
  FileTally tally;
};

// Looks at the ends of the file at `path`, and reads its .meta file. Gives
// nothing if it is not a trace; `problem` then names it and says what to do.
std::optional<TraceFile> InspectTrace(const std::string& path,
                                      std::string* problem);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_TRACE_FILE_H_
