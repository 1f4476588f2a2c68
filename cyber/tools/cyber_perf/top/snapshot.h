#ifndef CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// What `top` shows: the latest interval, and the losses since it started.
class Snapshot {
 public:
  // `report` covers what happened since the previous call.
  void Update(Report report);

  // Channels that have lost messages come first, and the busiest tasks. If the
  // lines would be more than `max_lines`, both tables give up their last rows.
  // A name that would pass `columns` gives up its start.
  std::vector<std::string> Lines(size_t max_lines,
                                 size_t columns = SIZE_MAX) const;

 private:
  std::vector<std::string> ChannelLines(size_t columns) const;
  std::vector<std::string> TaskLines(size_t columns) const;

  Report report_;
  std::map<std::string, int64_t> lost_so_far_;
  std::string last_mark_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_
