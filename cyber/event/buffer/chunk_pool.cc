#include "cyber/event/buffer/chunk_pool.h"

namespace apollo {
namespace cyber {
namespace event {

ChunkPool::ChunkPool(const PoolView& pool, std::chrono::nanoseconds max_wait,
                     time_internal::Wakeup* backlog)
    : dropped_(&pool.header()->dropped),
      max_wait_(max_wait),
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
  if (chunk == nullptr && max_wait_ > max_wait_.zero()) {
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
    backlog_->NotifyAll();
  }
  return chunk;
}

Chunk* ChunkPool::WaitForChunk() {
  for (;;) {
    const uint32_t seen = room_.notifications();
    Chunk* const chunk = free_.Pop();
    // After a wait has timed out, nobody waits again until a chunk comes back.
    // Otherwise a hung disk would delay every event by `max_wait_`.
    if (chunk != nullptr || closed_ || stalled_at_ == seen) {
      return chunk;
    }
    backlog_->NotifyAll();
    if (!room_.WaitForNotification(seen, max_wait_)) {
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
  // If `progress` were cleared first and the process died in between, recovery
  // would write the records again. The fence makes the compiler keep the order.
  chunk->committed.store(0, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  chunk->progress.store(0, std::memory_order_relaxed);
  free_.Push(chunk);
}

void ChunkPool::Close() {
  closed_ = true;
  room_.NotifyAll();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
