#ifndef CYBER_EVENT_BUFFER_NAME_TABLE_H_
#define CYBER_EVENT_BUFFER_NAME_TABLE_H_

#include <atomic>
#include <cstdint>

#include "cyber/event/buffer/name_index.h"
#include "cyber/event/buffer/pool_backing.h"
#include "cyber/event/buffer/pool_layout.h"
#include "cyber/event/format/encoding.h"
#include "cyber/event/format/text.h"

namespace apollo {
namespace cyber {
namespace event {

using recorder_internal::NameIndex;

// Interns the names of tasks and channels: it copies each into the pool once,
// and finds it again by id. All threads share one table, without a lock.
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
    return index(kind).Find(id, name);
  }

  const NameIndex& index(RecordKind kind) const {
    return indexes_[static_cast<int>(kind)];
  }

  // Interns `name`, which has at most kMaxTextBytes. If it is empty or not
  // plain, or the table is full, this adds nothing and returns an inline
  // NameRef.
  NameRef Add(RecordKind kind, uint64_t id, Text name);

 private:
  static_assert(kMaxNames < NameIndex::kSlots, "a search ends at a free slot");

  // Returns whether the page of the byte at `offset` has memory, or gets it.
  bool Reserve(uint64_t offset) const;

  NameIndex indexes_[2];
  std::atomic<uint64_t> counts_[2] = {{0}, {0}};
  char* const names_;
  const uint32_t names_size_;
  PoolBacking* const backing_;
  std::atomic<uint64_t> names_used_{1};
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_BUFFER_NAME_TABLE_H_
