#include "cyber/event/buffer/chunk_pool.h"

#include <algorithm>

namespace apollo {
namespace cyber {
namespace event {

ChunkPool::ChunkPool(const PoolView& pool, std::chrono::nanoseconds max_wait,
                     time_internal::Wakeup* backlog, PoolBacking* backing)
    : dropped_(&pool.header()->dropped),
      max_wait_(max_wait),
      chunk_count_(pool.chunk_count()),
      backlog_(backlog),
      backing_(backing),
      unbacked_(pool),
      backed_count_(backing != nullptr ? pool.initial_chunk_count()
                                       : pool.chunk_count()),
      parked_(pool),
      free_(pool),
      opened_(pool),
      backlog_sequence_(BacklogChunks()) {
  const uint32_t backed = backed_count_;
  for (uint32_t i = pool.chunk_count(); i > 0; --i) {
    (i > backed ? unbacked_ : free_).Push(&pool.chunks()[i - 1]);
  }
}

Chunk* ChunkPool::Open(uint64_t lane) {
  Chunk* chunk = TakeOrGrow();
  if (chunk == nullptr && max_wait_ > max_wait_.zero()) {
    chunk = WaitForChunk();
  }
  if (chunk != nullptr) {
    OpenSpare(lane, chunk);
  }
  return chunk;
}

// After a refusal, nobody asks again before the next pass. Otherwise each
// dropped event would cost a system call.
Chunk* ChunkPool::TakeOrGrow() {
  Chunk* chunk = free_.Pop();
  if (chunk != nullptr || is_cramped() ||
      (chunk = unbacked_.Pop()) == nullptr) {
    return chunk;
  }
  const bool is_basic = backed_count_.load(std::memory_order_relaxed) <
                        PoolView::kInitialChunks / 2 +
                            2 * writer_count_.load(std::memory_order_relaxed);
  if (!backing_->Reserve(chunk, is_basic ? PoolBacking::Need::kBasic
                                         : PoolBacking::Need::kBurst)) {
    unbacked_.Push(chunk);
    is_cramped_.store(true, std::memory_order_relaxed);
    return nullptr;
  }
  backed_count_.fetch_add(1, std::memory_order_relaxed);
  return chunk;
}

uint64_t ChunkPool::BacklogChunks() const {
  return 1 + std::min(chunk_count_ / 8,
                      backed_count_.load(std::memory_order_relaxed) / 2);
}

Chunk* ChunkPool::WaitForChunk() {
  for (;;) {
    const uint32_t seen = room_.notifications();
    Chunk* const chunk = TakeOrGrow();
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
  const uint64_t next = next_sequence_.load(std::memory_order_relaxed);
  backlog_sequence_.store(next + BacklogChunks(), std::memory_order_relaxed);
  is_cramped_.store(false, std::memory_order_relaxed);
  // Twice the chunks in use leaves room for spares, and for a slower pass.
  wanted_count_ = std::max(wanted_count_, 2 * (next - 1 - released_count_));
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
  ++released_count_;
}

// At 25 passes a second, what is kept halves in about two seconds. Bursts that
// recur sooner than that find their memory still there.
void ChunkPool::Shrink() {
  wanted_count_ = std::min<uint64_t>(wanted_count_, chunk_count_) * 63 / 64;
  const auto kept = std::max<uint64_t>(wanted_count_, PoolView::kInitialChunks);
  while (backing_ != nullptr &&
         backed_count_.load(std::memory_order_relaxed) > kept) {
    Chunk* const chunk = free_.Pop();
    if (chunk == nullptr) {
      return;
    }
    backing_->Discard(chunk);
    backed_count_.fetch_sub(1, std::memory_order_relaxed);
    unbacked_.Push(chunk);
  }
}

void ChunkPool::Close() {
  closed_ = true;
  room_.NotifyAll();
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
