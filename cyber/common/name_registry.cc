#include "cyber/common/name_registry.h"

#include <utility>

namespace apollo {
namespace cyber {
namespace common {

NameRegistry::~NameRegistry() {
  for (const Entry* entry : buckets_) {
    while (entry != nullptr) {
      delete std::exchange(entry, entry->next);
    }
  }
}

uint64_t NameRegistry::Register(const std::string& name, uint64_t hash) {
  for (uint64_t id = hash;;) {
    auto& bucket = buckets_[id % buckets_.size()];
    const Entry* front = bucket.load();
    if (const Entry* holder = FindFrom(front, id)) {
      if (holder->name == name) {
        return id;
      }
      ++id;
      continue;
    }
    const Entry* entry = new Entry{id, name, front};
    if (bucket.compare_exchange_strong(front, entry)) {
      return id;
    }
    delete entry;
  }
}

std::string NameRegistry::Find(uint64_t id) const {
  const Entry* entry = FindFrom(buckets_[id % buckets_.size()].load(), id);
  return entry == nullptr ? "" : entry->name;
}

const NameRegistry::Entry* NameRegistry::FindFrom(const Entry* entry,
                                                  uint64_t id) {
  while (entry != nullptr && entry->id != id) {
    entry = entry->next;
  }
  return entry;
}

}  // namespace common
}  // namespace cyber
}  // namespace apollo
