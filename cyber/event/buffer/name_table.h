#ifndef CYBER_EVENT_BUFFER_NAME_TABLE_H_
#define CYBER_EVENT_BUFFER_NAME_TABLE_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/pool_backing.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

// Interns the names of tasks and channels: it copies each into the pool once,
// and finds it again by id. All threads share one table, without a lock. An
// entry is never changed or removed, so lookups do not contend for cache lines.
class NameTable {
 public:
  // The table holds this many task names, and as many channel names.
  static constexpr uint32_t kMaxNames = 12288;

  // Without `backing`, the pool's whole section of names has memory.
  explicit NameTable(const PoolView& pool, PoolBacking* backing = nullptr)
      : names_(pool.names()),
        names_size_(pool.names_size()),
        backing_(backing) {}

  // Returns false if `id` has not been added. `kind` is kSched for a task and
  // kTransport for a channel.
  bool Find(RecordKind kind, uint64_t id, NameRef* name) const {
    const Slot* const slots = indexes_[static_cast<int>(kind)].slots;
    for (uint32_t i = FirstSlot(id);; i = (i + 1) % kSlots) {
      // Acquire pairs with the release in Add(), which publishes the slot's id
      // and the bytes of the name.
      const uint32_t bits = slots[i].name.load(std::memory_order_acquire);
      if (__builtin_expect(bits > kClaimed && slots[i].id == id, 1)) {
        name->bits = bits;
        return true;
      }
      if (bits == kFree) {
        return false;
      }
    }
  }

  // Interns `name`, which has at most kMaxTextBytes. If it is empty or not
  // plain, or the table is full, this adds nothing and returns an inline
  // NameRef.
  NameRef Add(RecordKind kind, uint64_t id, Text name);

 private:
  static constexpr uint32_t kSlotBits = 14;
  static constexpr uint32_t kSlots = 1u << kSlotBits;
  static_assert(kMaxNames < kSlots, "a search ends at a free slot");

  // Slot::name holds one of these or a NameRef. Every NameRef is greater,
  // because no name is stored at offset 0. A claimed slot is being filled.
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kClaimed = 1;

  struct Slot {
    uint64_t id = 0;
    std::atomic<uint32_t> name{kFree};
  };
  struct Index {
    Slot slots[kSlots];
    std::atomic<uint64_t> count{0};
  };

  // Fibonacci hashing: the factor is 2^64 divided by the golden ratio.
  static uint32_t FirstSlot(uint64_t id) {
    return static_cast<uint32_t>(id * 0x9e3779b97f4a7c15 >> (64 - kSlotBits));
  }

  // Returns whether the page of the byte at `offset` has memory, or gets it.
  bool Reserve(uint64_t offset) const;

  Index indexes_[2];
  char* const names_;
  const uint32_t names_size_;
  PoolBacking* const backing_;
  std::atomic<uint64_t> names_used_{1};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_NAME_TABLE_H_
