#ifndef CYBER_EVENT_RETENTION_H_
#define CYBER_EVENT_RETENTION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cyber/event/part_info.h"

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

// The positions in `parts` of those to delete, which are the oldest. `parts`
// are one program's, of dead runs and of the run `own`, whose parts from
// `own.number` on are still in use.
std::vector<size_t> SelectExpired(const std::vector<MetaSummary>& parts,
                                  const MetaSummary& own,
                                  const Retention& retention);

// Deletes them from the run's directory. Parts of other programs and of other
// live processes are neither counted nor touched.
void DeleteExpired(const RunInfo& run, uint64_t current_part,
                   const Retention& retention);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RETENTION_H_
