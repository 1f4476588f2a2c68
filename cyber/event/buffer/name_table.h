#ifndef CYBER_EVENT_BUFFER_NAME_TABLE_H_
#define CYBER_EVENT_BUFFER_NAME_TABLE_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/text_encoder.h"

namespace apollo {
namespace cyber {
namespace event {

// Copies the names of tasks and channels into the pool, and finds them by id.
// Lock-free, for any number of threads. Entries never change or leave, so a
// look-up reads only cache lines that nobody writes.
class NameTable {
 public:
  // Of tasks, and as many of channels.
  static constexpr uint32_t kMaxNames = 12288;

  explicit NameTable(const PoolView& pool)
      : names_(pool.names()), names_size_(pool.names_size()) {}

  // `kind` is kSched for a task and kTransport for a channel.
  bool Find(RecordKind kind, uint64_t id, NameRef* name) const {
    const Slot* const slots = indexes_[static_cast<int>(kind)].slots;
    for (uint32_t i = Home(id);; i = (i + 1) % kSlots) {
      // Acquire pairs with the release in Add(), for the id and the name.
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

  // Returns an inline NameRef, and adds nothing, if `name` is empty or not
  // plain or the table is full. `name` has at most kMaxTextBytes.
  NameRef Add(RecordKind kind, uint64_t id, Text name);

 private:
  static constexpr uint32_t kSlotBits = 14;
  static constexpr uint32_t kSlots = 1u << kSlotBits;
  static_assert(kMaxNames < kSlots, "a search ends at a free slot");

  // No name has these bits, since none is at offset 0.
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

  static uint32_t Home(uint64_t id) {
    return static_cast<uint32_t>(id * 0x9e3779b97f4a7c15 >> (64 - kSlotBits));
  }

  Index indexes_[2];
  char* const names_;
  const uint32_t names_size_;
  std::atomic<uint64_t> names_used_{1};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_NAME_TABLE_H_
