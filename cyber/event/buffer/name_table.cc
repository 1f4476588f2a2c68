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
  const int which = static_cast<int>(kind);
  const NameRef not_interned = NameRef::At(NameRef::kInline, name.size);
  if (name.size == 0 || !IsPlain(name) || counts_[which]++ >= kMaxNames) {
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
  indexes_[which].Insert(id, added);
  return added;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
