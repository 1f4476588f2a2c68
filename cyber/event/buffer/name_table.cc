#include "cyber/event/buffer/name_table.h"

#include <cstring>

namespace apollo {
namespace cyber {
namespace event {

constexpr uint32_t NameTable::kMaxNames;

bool NameTable::Reserve(uint64_t offset) const {
  return backing_ == nullptr || offset < PoolView::kInitialNameBytes ||
         backing_->Reserve(names_ + offset / sizeof(Chunk) * sizeof(Chunk),
                           PoolBacking::Need::kBasic);
}

NameRef NameTable::Add(RecordKind kind, uint64_t id, Text name) {
  Index& index = indexes_[static_cast<int>(kind)];
  const NameRef not_interned = NameRef::At(NameRef::kInline, name.size);
  if (name.size == 0 || !IsPlain(name) || index.count++ >= kMaxNames) {
    return not_interned;
  }
  // The padding keeps an encoder, which copies whole blocks, from reading a
  // name that another thread is still adding.
  const size_t room =
      (name.size + kNameBlockBytes - 1) / kNameBlockBytes * kNameBlockBytes;
  const uint64_t offset = names_used_.fetch_add(room);
  if (offset + room > names_size_ || !Reserve(offset) ||
      !Reserve(offset + room - 1)) {
    return not_interned;
  }
  std::memcpy(names_ + offset, name.data, name.size);
  const NameRef added = NameRef::At(static_cast<uint32_t>(offset), name.size);

  // Two threads may add the same id at once. Both entries are then valid.
  for (uint32_t i = FirstSlot(id);; i = (i + 1) % kSlots) {
    Slot& slot = index.slots[i];
    uint32_t expected = kFree;
    if (slot.name.compare_exchange_strong(expected, kClaimed)) {
      slot.id = id;
      // Release pairs with the acquire in Find().
      slot.name.store(added.bits, std::memory_order_release);
      return added;
    }
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
