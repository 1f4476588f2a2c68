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

  // Returns whether the two processes read one wall clock. Without an id of the
  // machine, it goes by the host's name.
  bool SharesMachineWith(const Meta& other) const {
    return machine_id.empty() || other.machine_id.empty()
               ? host == other.host
               : machine_id == other.machine_id;
  }

  std::string process_name;
  // What a mainboard runs, as ModuleOf() names it, or else `process_name`.
  std::string module;
  // It is the same in all runs of one executable with the same arguments.
  std::string program;
  int32_t pid = 0;
  std::string host;
  std::string machine_id;
  std::string run_id;
  std::optional<int64_t> started_ns;
  uint32_t part = 0;

  bool closed = false;
  bool recovered = false;
  // Whether the recorder went on with another part.
  bool continued = false;

  int64_t dropped = 0;
  // The number of events is known only once the part is closed.
  std::optional<int64_t> written;
  int64_t steps_omitted = 0;
  int64_t marks_omitted = 0;

  std::vector<TimeSpan> drops;
  // One that had not ended lasts until kMaxStampNs.
  std::vector<TimeSpan> pauses;
  // They are sorted by offset.
  std::vector<Step> steps;
  std::vector<Mark> marks;
};

// Reads the .meta file at `path`. An error gives the cause without the path.
absl::StatusOr<Meta> ReadMeta(const std::string& path);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_META_H_
