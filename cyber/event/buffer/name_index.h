#ifndef CYBER_EVENT_BUFFER_NAME_INDEX_H_
#define CYBER_EVENT_BUFFER_NAME_INDEX_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/chunk.h"

namespace apollo {
namespace cyber {
namespace event {
namespace recorder_internal {

// A hash table from ids to interned names, for any number of threads and with
// no lock. An entry is never changed or removed, so lookups do not contend for
// cache lines.
class NameIndex {
 public:
  static constexpr uint32_t kSlotBits = 14;
  static constexpr uint32_t kSlots = 1u << kSlotBits;

  // Returns false if `id` has not been inserted.
  bool Find(uint64_t id, NameRef* name) const {
    for (uint32_t i = FirstSlot(id);; i = (i + 1) % kSlots) {
      if (__builtin_expect(slots_[i].Holds(id, name), 1)) {
        return true;
      }
      if (name->bits == kFree) {
        return false;
      }
    }
  }

  // Like Find(), in less code. It misses the few ids whose first slot was
  // taken.
  __attribute__((always_inline)) bool FindInFirstSlot(uint64_t id,
                                                      NameRef* name) const {
    return slots_[FirstSlot(id)].Holds(id, name);
  }

  // The caller must leave at least one slot free, and `name` must not be at
  // offset 0. Two threads may insert the same id. Both entries are then valid.
  void Insert(uint64_t id, NameRef name) {
    for (uint32_t i = FirstSlot(id);; i = (i + 1) % kSlots) {
      Slot& slot = slots_[i];
      uint32_t expected = kFree;
      if (slot.bits.compare_exchange_strong(expected, kClaimed)) {
        slot.id = id;
        // Release pairs with the acquire in Slot::Holds().
        slot.bits.store(name.bits, std::memory_order_release);
        return;
      }
    }
  }

 private:
  // Slot::bits holds one of these or a NameRef, which is greater. A claimed
  // slot is being filled.
  static constexpr uint32_t kFree = 0;
  static constexpr uint32_t kClaimed = 1;

  struct Slot {
    // Sets `name` to the slot's bits in any case.
    __attribute__((always_inline)) bool Holds(uint64_t wanted,
                                              NameRef* name) const {
      // Acquire pairs with the release in Insert(), which publishes the id and
      // the bytes of the name.
      name->bits = bits.load(std::memory_order_acquire);
      return __builtin_expect(name->bits > kClaimed, 1) &&
             __builtin_expect(id == wanted, 1);
    }

    uint64_t id = 0;
    std::atomic<uint32_t> bits{kFree};
  };

  // Fibonacci hashing: the factor is 2^64 divided by the golden ratio.
  static uint32_t FirstSlot(uint64_t id) {
    return static_cast<uint32_t>(id * 0x9e3779b97f4a7c15 >> (64 - kSlotBits));
  }

  Slot slots_[kSlots];
};

}  // namespace recorder_internal
}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_NAME_INDEX_H_
