#ifndef CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_
#define CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/render/table.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Holds what `top` shows: the figures of the latest interval, and the losses
// and skips since it started.
class Snapshot {
 public:
  // `report` covers what happened since the previous call.
  void Update(Report report);

  // Returns the text to show. The channels that have lost or skipped most come
  // first, as do the busiest tasks. Both tables drop their last rows to fit
  // into `max_lines`, and a name drops its start to fit into `columns`.
  std::vector<std::string> Lines(size_t max_lines,
                                 size_t columns = SIZE_MAX) const;

 private:
  struct Totals {
    int64_t lost = 0;
    int64_t skipped = 0;
  };

  Table ChannelTable() const;
  Table TaskTable() const;

  Report report_;
  std::map<std::string, Totals> so_far_;
  std::string last_mark_;
  // It stays set, so that columns do not come and go.
  bool has_cpu_loads_ = false;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TOP_SNAPSHOT_H_
