#include "cyber/event/buffer/chunk_pool.h"

namespace apollo {
namespace cyber {
namespace event {

ChunkPool::ChunkPool(const PoolView& pool, std::chrono::nanoseconds patience,
                     Doorbell* backlog)
    : dropped_(&pool.header()->dropped),
      patience_(patience),
      backlog_chunks_(pool.chunk_count() / 8 + 1),
      backlog_(backlog),
      parked_(pool),
      free_(pool),
      opened_(pool),
      backlog_sequence_(backlog_chunks_) {
  for (uint32_t i = pool.chunk_count(); i > 0; --i) {
    free_.Push(&pool.chunks()[i - 1]);
  }
}

Chunk* ChunkPool::Open(uint64_t lane, Chunk* spare) {
  Chunk* chunk = spare != nullptr ? spare : free_.Pop();
  if (chunk == nullptr && patience_ > patience_.zero()) {
    chunk = WaitForChunk();
  }
  if (chunk == nullptr) {
    return nullptr;
  }
  const uint64_t sequence =
      next_sequence_.fetch_add(1, std::memory_order_relaxed);
  chunk->sequence = sequence;
  chunk->lane = lane != 0 ? lane : sequence;
  opened_.Push(chunk);
  if (sequence == backlog_sequence_.load(std::memory_order_relaxed)) {
    backlog_->Ring();
  }
  return chunk;
}

Chunk* ChunkPool::WaitForChunk() {
  for (;;) {
    const uint32_t seen = room_.rings();
    Chunk* const chunk = free_.Pop();
    // One stall costs one wait, not one for each event.
    if (chunk != nullptr || closed_ || stalled_at_ == seen) {
      return chunk;
    }
    backlog_->Ring();
    if (!room_.WaitForRing(seen, patience_)) {
      stalled_at_ = seen;
    }
  }
}

const std::vector<Chunk*>& ChunkPool::Collect() {
  backlog_sequence_.store(
      next_sequence_.load(std::memory_order_relaxed) + backlog_chunks_,
      std::memory_order_relaxed);
  parked_.PopAll(&collected_);
  for (Chunk* chunk : collected_) {
    chunk->committed.fetch_or(Chunk::kSealed, std::memory_order_relaxed);
  }
  opened_.PopAll(&collected_);
  return collected_;
}

void ChunkPool::Release(Chunk* chunk) {
  // In the other order, a death in between would have the records written
  // again. The fence keeps the compiler to this one.
  chunk->committed.store(0, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  chunk->progress.store(0, std::memory_order_relaxed);
  free_.Push(chunk);
}

void ChunkPool::Close() {
  closed_ = true;
  room_.Ring();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
