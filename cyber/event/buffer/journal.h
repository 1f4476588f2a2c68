#ifndef CYBER_EVENT_BUFFER_JOURNAL_H_
#define CYBER_EVENT_BUFFER_JOURNAL_H_

#include <cstddef>
#include <cstdint>

#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// Keeps the pool's checkpoint consistent with the trace file at every
// instruction, so that the process may die at any point.
//
// Changes are staged first, and then take effect together through a single
// store to PoolHeader::epoch. If the process dies before that store, recovery
// sees the previous size of the file, truncates the file to it, and writes the
// same events again.
//
// Nothing else modifies a checkpoint. Its two users have separate operations:
//
//   Drain        fills the current part. It owns `mapping`, `drops_counted`,
//                `next_edge`, the progress of chunks, and what is added to
//                `part` and its pauses.
//   TraceWriter  decides which part is current. It owns `creating_ns`, and
//                replaces `part` and its pauses as a whole.
//
// Not thread-safe, except for run(), machine() and format().
class Journal {
 public:
  // Says what became of one batch of events.
  struct BatchResult {
    size_t bytes_written;
    uint64_t events_written;
    uint64_t events_dropped;
    // The batch accounts for the time up to this moment.
    uint64_t end_ticks;
    uint64_t end_ns;
  };

  // A chunk stores an epoch in 48 bits. Recovery takes a pool beyond this limit
  // for damaged, which leaves half of the range for its own commits.
  static constexpr uint64_t kMaxEpoch = uint64_t{1} << 47;

  explicit Journal(const PoolView& pool);

  // Undoes what a dead process staged in its pool's chunks but did not commit.
  // Call it before the first commit.
  void UndoStagedProgress(const PoolView& pool);

  // Returns how many of a chunk's records are in the trace as of `epoch`.
  static uint32_t Written(const Chunk& chunk, uint64_t epoch);
  uint32_t Written(const Chunk& chunk) const { return Written(chunk, epoch_); }

  const RunInfo& run() const { return header_->run; }
  const MachineId& machine() const { return header_->machine; }
  TraceFormat format() const { return header_->format; }

  // Returns the last checkpoint, with any staged changes applied.
  const Checkpoint& checkpoint() const { return checkpoint_; }
  const PauseList& pauses() const { return pauses_.list; }
  uint64_t next_pause_edge() const { return pauses_.next_edge; }

  // The operations of Drain. What they stage takes effect at Commit().

  void StageBatch(const BatchResult& batch);
  void StageMark(uint64_t stamp_ns, Text reason);
  // Begins or ends a pause. `edge` is what the log gave for next_pause_edge().
  void StagePauseEdge(const PauseLog::Edge& edge, uint64_t stamp_ns);
  // Notes that the first `written` records of `chunk` are in the trace.
  void StageProgress(Chunk* chunk, uint32_t written);
  // Moves on to the end of `segment`, and notes its clock step if it has one.
  void StageSegmentEnd(const Segment& segment);
  // Counts the events that have found the pool full since the last call as
  // dropped in this span of time. Returns false if there were none.
  bool StagePoolDrops(uint64_t begin_ns, uint64_t end_ns);
  void Commit() { Publish(0); }

  // The operations of TraceWriter. Each is a commit of its own, so it may be
  // called only while nothing is staged.

  // Announces that the files of a new part are about to be created. If the
  // process dies before the next commit, recovery deletes those files.
  void CommitCreatingPart(uint64_t opened_ns) { Publish(opened_ns); }
  // Makes `part` the current part.
  void CommitNewPart(const PartInfo& part, const PauseList& pauses);

 private:
  void Publish(uint64_t creating_ns);

  PoolHeader* const header_;
  uint64_t epoch_;
  Checkpoint checkpoint_;
  PauseCheckpoint pauses_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_JOURNAL_H_
