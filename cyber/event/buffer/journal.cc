#include "cyber/event/buffer/journal.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Chunk::progress: the count was `before` until `epoch`, and is `after` since.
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
      state_(header_->checkpoints[epoch_ % 2]) {
  for (uint32_t i = 0; i < pool.chunk_count(); ++i) {
    Chunk* const chunk = &pool.chunks()[i];
    const uint32_t written = Written(*chunk);
    Progress{0, written, written}.StoreIn(chunk);
  }
}

uint32_t Journal::Written(const Chunk& chunk, uint64_t epoch) {
  const Progress progress = Progress::Of(chunk);
  return progress.epoch <= epoch ? progress.after : progress.before;
}

void Journal::Stage(Chunk* chunk, uint32_t written) {
  Progress{epoch_ + 1, Written(*chunk), written}.StoreIn(chunk);
}

void Journal::Commit() {
  ++epoch_;
  state_.digest = state_.Digest(epoch_);
  header_->checkpoints[epoch_ % 2] = state_;
  // The reader comes after our death, which like a signal falls between two
  // instructions: only the compiler has to keep the order.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  header_->epoch.store(epoch_, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
