#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_META_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_META_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace apollo::cyber::perf {

// Both ends are included.
struct TimeSpan {
  int64_t begin_ns;
  int64_t end_ns;
};

// What the analyser uses of a .meta file, checked: stamps and steps are within
// kMaxStampNs, counts are not negative, and text is printable.
struct Meta {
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
  // Only once the part is closed.
  std::optional<int64_t> written;
  std::vector<TimeSpan> drops;
  // In the order of the file.
  std::vector<Step> steps;
  std::vector<Mark> marks;
};

// Reads the .meta file beside the trace at `trace_path`. Gives nothing if there
// is none, or if it is unusable; only the latter sets `problem`.
std::optional<Meta> ReadMeta(const std::string& trace_path,
                             std::string* problem);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_META_H_
