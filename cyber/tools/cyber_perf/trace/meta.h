#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_META_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_META_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

// What the analyser uses of a .meta file. It has been checked: stamps and steps
// are within kMaxStampNs, counts are not negative, and text is printable.
struct Meta {
  // The wall clock jumped by `step_ns` when it read `before_ns`. Events from
  // the byte at `offset` on have stamps from after the jump.
  struct Step {
    int64_t before_ns;
    int64_t step_ns;
    uint64_t offset;
  };
  struct Mark {
    int64_t stamp_ns;
    std::string reason;
  };

  std::string process_name;
  int32_t pid = 0;
  std::string host;
  std::string run_id;
  uint32_t part = 0;
  int64_t dropped = 0;
  // The number of events is known only once the part is closed.
  std::optional<int64_t> written;
  std::vector<TimeSpan> drops;
  // They are sorted by offset.
  std::vector<Step> steps;
  std::vector<Mark> marks;
};

// Reads the .meta file at `path`. An error gives the cause without the path.
absl::StatusOr<Meta> ReadMeta(const std::string& path);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_META_H_
