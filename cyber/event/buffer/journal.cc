#include "cyber/event/buffer/journal.h"

#include <atomic>

namespace apollo {
namespace cyber {
namespace event {

namespace {

// The contents of Chunk::progress. The number of records in the trace is
// `before` until the pool reaches `epoch`, and `after` from then on. Storing
// the next epoch here makes the change take effect with the next commit.
struct Progress {
  static_assert(Chunk::kCapacity <= UINT8_MAX, "a count fits in a byte");

  static Progress Of(const Chunk& chunk) {
    const uint64_t bits = chunk.progress.load(std::memory_order_relaxed);
    return {bits >> 16, static_cast<uint8_t>(bits >> 8),
            static_cast<uint8_t>(bits)};
  }

  void StoreIn(Chunk* chunk) const {
    chunk->progress.store(epoch << 16 | before << 8 | after,
                          std::memory_order_relaxed);
  }

  uint64_t epoch;
  uint32_t before;
  uint32_t after;
};

}  // namespace

Journal::Journal(const PoolView& pool)
    : header_(pool.header()),
      epoch_(header_->epoch.load(std::memory_order_relaxed)),
      checkpoint_(header_->checkpoint()),
      pauses_(header_->pause_checkpoint()) {}

void Journal::UndoStagedProgress(const PoolView& pool) {
  for (uint32_t i = 0; i < pool.chunk_count(); ++i) {
    Chunk* const chunk = &pool.chunks()[i];
    if (Progress::Of(*chunk).epoch > epoch_) {
      const uint32_t written = Written(*chunk);
      Progress{0, written, written}.StoreIn(chunk);
    }
  }
}

uint32_t Journal::Written(const Chunk& chunk, uint64_t epoch) {
  const Progress progress = Progress::Of(chunk);
  return progress.epoch <= epoch ? progress.after : progress.before;
}

void Journal::StageBatch(const BatchResult& batch) {
  PartInfo& part = checkpoint_.part;
  part.size += batch.bytes_written;
  part.written += batch.events_written;
  part.AddDrop(
      {checkpoint_.mapping.wall_ns, batch.end_ns, batch.events_dropped});
  checkpoint_.mapping.ticks = batch.end_ticks;
  checkpoint_.mapping.wall_ns = batch.end_ns;
}

void Journal::StageMark(uint64_t stamp_ns, Text reason) {
  checkpoint_.part.AddMark(stamp_ns, reason);
}

void Journal::StagePauseEdge(const PauseLog::Edge& edge, uint64_t stamp_ns) {
  if (pauses_.next_edge % 2 == 0) {
    pauses_.list.Begin(stamp_ns);
  } else {
    pauses_.list.End(stamp_ns);
  }
  pauses_.next_edge = edge.next;
}

void Journal::StageProgress(Chunk* chunk, uint32_t written) {
  Progress{epoch_ + 1, Written(*chunk), written}.StoreIn(chunk);
}

void Journal::StageSegmentEnd(const Segment& segment) {
  checkpoint_.mapping = segment.after;
  if (segment.step_ns != 0) {
    checkpoint_.part.clock_steps.Add(
        {segment.end_ns(), segment.step_ns, checkpoint_.part.size});
    // A pause is cut at the step. Otherwise it could end before it began, and
    // would not cover the stamps on either side.
    if (pauses_.list.is_paused()) {
      pauses_.list.End(segment.end_ns());
      pauses_.list.Begin(segment.after.wall_ns);
    }
  }
}

bool Journal::StagePoolDrops(uint64_t begin_ns, uint64_t end_ns) {
  const uint64_t total = header_->dropped.load(std::memory_order_relaxed);
  const uint64_t uncounted = total - checkpoint_.drops_counted;
  checkpoint_.part.AddDrop({begin_ns, end_ns, uncounted});
  checkpoint_.drops_counted = total;
  return uncounted != 0;
}

void Journal::CommitNewPart(const PartInfo& part, const PauseList& pauses) {
  checkpoint_.part = part;
  pauses_.list = pauses;
  Publish(0);
}

void Journal::Publish(uint64_t creating_ns) {
  ++epoch_;
  checkpoint_.creating_ns = creating_ns;
  checkpoint_.checksum = checkpoint_.Checksum(epoch_);
  header_->checkpoints[epoch_ % 2] = checkpoint_;
  header_->pause_checkpoints[epoch_ % 2] = pauses_;
  // Recovery reads the pool only after this process has died. Like a signal,
  // death comes between two instructions, so it is enough to keep the compiler
  // from moving other stores across this one.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  header_->epoch.store(epoch_, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
