#ifndef CYBER_EVENT_BUFFER_CHUNK_STACK_H_
#define CYBER_EVENT_BUFFER_CHUNK_STACK_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// A lock-free stack of one pool's chunks, for any number of threads. It is a
// stack rather than a ring of slots for two reasons: a thread that is preempted
// in mid-operation delays no other, and the chunk that is popped is the one
// most likely to be in a cache.
class ChunkStack {
 public:
  explicit ChunkStack(const PoolView& pool)
      : chunks_(pool.chunks()), below_(pool.chunk_count()) {}

  void Push(Chunk* chunk) {
    const auto index = static_cast<uint32_t>(chunk - chunks_);
    uint64_t top = top_.load(std::memory_order_relaxed);
    do {
      below_[index].store(IndexOf(top), std::memory_order_relaxed);
    } while (!Replace(&top, index));
  }

  // Returns null if the stack is empty.
  Chunk* Pop() {
    // Acquire pairs with the release in Replace().
    uint64_t top = top_.load(std::memory_order_acquire);
    while (IndexOf(top) != kNone) {
      if (Replace(&top, Below(IndexOf(top)))) {
        return &chunks_[IndexOf(top)];
      }
    }
    return nullptr;
  }

  // Atomically takes all chunks, and replaces `out` with them, oldest first.
  void PopAll(std::vector<Chunk*>* out) {
    uint64_t top = top_.load(std::memory_order_relaxed);
    while (!Replace(&top, kNone)) {
    }
    out->clear();
    for (uint32_t i = IndexOf(top); i != kNone; i = Below(i)) {
      out->push_back(&chunks_[i]);
    }
    std::reverse(out->begin(), out->end());
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  static uint32_t IndexOf(uint64_t top) { return static_cast<uint32_t>(top); }

  uint32_t Below(uint32_t index) const {
    return below_[index].load(std::memory_order_relaxed);
  }

  // Makes `index` the top if `*top` is still current, and otherwise reloads
  // `*top`. The release of a push pairs with the acquire of a pop, and hands
  // over the chunk and its entry in `below_`.
  bool Replace(uint64_t* top, uint32_t index) {
    const uint64_t changes = (*top >> 32) + 1;
    return top_.compare_exchange_weak(*top, changes << 32 | index,
                                      std::memory_order_acq_rel,
                                      std::memory_order_acquire);
  }

  Chunk* const chunks_;
  // For each chunk on the stack, this holds the index of the one under it.
  std::vector<std::atomic<uint32_t>> below_;
  // The low half is the index of the top chunk. The high half counts changes,
  // so that Replace() fails if that chunk was popped and pushed again (ABA).
  std::atomic<uint64_t> top_{kNone};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_CHUNK_STACK_H_
