#ifndef CYBER_EVENT_OUTPUT_RETENTION_H_
#define CYBER_EVENT_OUTPUT_RETENTION_H_

#include <cstdint>
#include <map>
#include <vector>

#include "cyber/event/format/part_info.h"

namespace apollo {
namespace cyber {
namespace event {

// How many of a program's parts stay on disk.
struct Retention {
  uint32_t max_files = 0;  // 0 means all.
  // Besides those: the newest parts that have a mark or are next to one that
  // has.
  uint32_t max_marked_files = 0;
};

// Deletes the oldest parts of one run's program from its directory. Parts of
// other programs and of other live processes are neither counted nor touched.
class PartPruner {
 public:
  PartPruner(const RunInfo& run, const Retention& retention)
      : run_(run), retention_(retention) {}

  // The run's own parts from `current_part` on are still in use.
  void Prune(uint64_t current_part);

 private:
  // Positions in `parts`, oldest first.
  std::vector<size_t> SelectExpired(const std::vector<MetaSummary>& parts,
                                    uint64_t current_part) const;

  const RunInfo& run_;
  const Retention retention_;
  // For each dead run, the own part that was current when it was found dead.
  // That gives its age, which a clock that was set back would not.
  std::map<uint64_t, uint64_t> found_dead_in_;
  bool has_looked_ = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_RETENTION_H_
