#include "cyber/event/buffer/name_table.h"

#include <cstring>

namespace apollo {
namespace cyber {
namespace event {

constexpr uint32_t NameTable::kMaxNames;

NameRef NameTable::Add(RecordKind kind, uint64_t id, Text name) {
  Index& index = indexes_[static_cast<int>(kind)];
  const NameRef refused = NameRef::At(NameRef::kInline, name.size);
  if (name.size == 0 || !IsPlain(name) || index.count++ >= kMaxNames) {
    return refused;
  }
  // Whole blocks, so that PutPlain() never reads a name that is being added.
  const size_t room =
      (name.size + kTextBlockBytes - 1) / kTextBlockBytes * kTextBlockBytes;
  const uint64_t offset = names_used_.fetch_add(room);
  if (offset + room > names_size_) {
    return refused;
  }
  std::memcpy(names_ + offset, name.data, name.size);
  const NameRef added = NameRef::At(static_cast<uint32_t>(offset), name.size);

  // Two threads may add one id at once. Either entry serves.
  for (uint32_t i = Home(id);; i = (i + 1) % kSlots) {
    Slot& slot = index.slots[i];
    uint32_t expected = kFree;
    if (slot.name.compare_exchange_strong(expected, kClaimed)) {
      slot.id = id;
      slot.name.store(added.bits, std::memory_order_release);  // To Find().
      return added;
    }
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
