#ifndef CYBER_EVENT_FORMAT_INDEX_TABLE_H_
#define CYBER_EVENT_FORMAT_INDEX_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace apollo {
namespace cyber {
namespace event {

// Maps keys of three words to indexes. The encoder looks up two keys for each
// event, for which std::unordered_map is too slow. Not thread-safe.
class IndexTable {
 public:
  struct Key {
    uint64_t a;
    uint64_t b;
    uint64_t c;
  };

  static constexpr uint32_t kNone = UINT32_MAX;

  IndexTable() { Clear(); }

  // Returns kNone if the key was not added.
  __attribute__((always_inline)) uint32_t Find(const Key& key) const {
    return slots_[SlotOf(key)].index;
  }

  // The key must be new.
  void Add(const Key& key, uint32_t index) {
    if (++size_ * kSlotsPerKey > slots_.size()) {
      std::vector<Slot> old(2 * slots_.size());
      old.swap(slots_);
      --shift_;
      for (const Slot& slot : old) {
        if (slot.index != kNone) {
          slots_[SlotOf(slot.key)] = slot;
        }
      }
    }
    slots_[SlotOf(key)] = {key, index};
  }

  void Clear() {
    slots_.assign(size_t{1} << kFirstSlotBits, Slot());
    shift_ = 64 - kFirstSlotBits;
    size_ = 0;
  }

 private:
  struct Slot {
    Key key = {};
    uint32_t index = kNone;
  };

  static constexpr int kFirstSlotBits = 8;
  // A key that is not in its first slot costs a mispredicted branch.
  static constexpr size_t kSlotsPerKey = 4;

  // Returns the slot that has the key, or else the free one where it belongs.
  __attribute__((always_inline)) size_t SlotOf(const Key& key) const {
    // The top bits of a product with a large odd number depend on all others.
    size_t i = (key.a * 0x9e3779b97f4a7c15 + key.b * 0xc2b2ae3d27d4eb4f +
                key.c * 0xd6e8feb86659fd93) >>
               shift_;
    for (;; i = (i + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[i];
      const uint64_t difference =
          (slot.key.a ^ key.a) | (slot.key.b ^ key.b) | (slot.key.c ^ key.c);
      if (__builtin_expect(difference == 0, 1) || slot.index == kNone) {
        return i;
      }
    }
  }

  std::vector<Slot> slots_;
  int shift_;
  size_t size_;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_INDEX_TABLE_H_
