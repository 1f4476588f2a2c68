#ifndef CYBER_EVENT_OUTPUT_RETENTION_H_
#define CYBER_EVENT_OUTPUT_RETENTION_H_

#include <cstdint>
#include <map>
#include <vector>

#include "cyber/event/format/part_info.h"

namespace apollo {
namespace cyber {
namespace event {

// Says how many of a program's parts stay on disk.
struct Retention {
  uint32_t max_files = 0;  // 0 keeps all parts.
  // This many more are kept of the parts that have a mark or are next to one
  // that does. The newest are preferred.
  uint32_t max_marked_files = 0;
};

// Deletes the oldest parts of one run's program from its directory. Parts of
// other programs and of other live processes are neither counted nor touched.
class PartPruner {
 public:
  PartPruner(const RunInfo& run, const Retention& retention)
      : run_(run), retention_(retention) {}

  // Deletes the parts beyond the limits. This run's parts from the number
  // `current_part` on are still in use, and are always kept.
  void Prune(uint64_t current_part);

 private:
  // Returns the indices of the parts to delete, oldest first.
  std::vector<size_t> SelectExpired(const std::vector<MetaSummary>& parts,
                                    uint64_t current_part) const;

  const RunInfo& run_;
  const Retention retention_;
  // Maps the id of each ended run to the number of our own part when we first
  // found it ended. That orders its parts among ours even if the wall clock has
  // been set back. Runs that the first scan finds count as older than ours.
  std::map<uint64_t, uint64_t> ended_during_part_;
  bool has_scanned_ = false;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OUTPUT_RETENTION_H_
