#ifndef CYBER_EVENT_OUTPUT_RETENTION_H_
#define CYBER_EVENT_OUTPUT_RETENTION_H_

#include <cstdint>
#include <map>
#include <vector>

#include "cyber/event/format/part_info.h"
#include "cyber/event/output/stored_parts.h"

namespace apollo {
namespace cyber {
namespace event {

// Says which parts stay on disk.
struct Retention {
  bool is_limited() const { return max_files != 0 || max_directory_bytes != 0; }

  uint32_t max_files = 0;  // This is for each program. 0 keeps all parts.
  // Of a program's parts that have a mark or are next to one that does, this
  // many more are kept, the newest first. As many again, up to six, are kept of
  // the last two parts of its latest crash and of the crashes that began a
  // loop.
  uint32_t max_marked_files = 0;
  // This is for the parts of all programs together. 0 means no limit.
  uint64_t max_directory_bytes = 0;
};

// Deletes parts from the directory of one run, but never one that is in use.
class PartPruner {
 public:
  PartPruner(const RunInfo& run, const Retention& retention)
      : run_(run), retention_(retention) {}

  // Deletes the oldest parts of this run's program beyond `max_files`. Parts of
  // other live processes are neither counted nor touched. This run's parts from
  // the number `current_part` on are in use.
  void LimitProgram(uint64_t current_part);

  // Deletes the oldest parts of any program until the rest fit into
  // `max_directory_bytes`. Those of marks and crashes go last. Returns false if
  // too much is in use or cannot be deleted.
  bool LimitDirectory() const;

 private:
  void NoteEndedRuns(const std::vector<StoredPart>& parts,
                     uint64_t current_part);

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
