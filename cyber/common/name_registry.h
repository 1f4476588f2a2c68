#ifndef CYBER_COMMON_NAME_REGISTRY_H_
#define CYBER_COMMON_NAME_REGISTRY_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace apollo {
namespace cyber {
namespace common {

// Assigns permanent ids to names. It is thread-safe and takes no lock, so a
// forked child can use it whatever its parent's other threads were doing.
class NameRegistry {
 public:
  constexpr NameRegistry() = default;
  NameRegistry(const NameRegistry&) = delete;
  NameRegistry& operator=(const NameRegistry&) = delete;
  ~NameRegistry();

  // Returns the first id from `hash` on that is free or is already `name`'s.
  uint64_t Register(const std::string& name, uint64_t hash);

  // Returns "" for an id that no name has.
  std::string Find(uint64_t id) const;

 private:
  struct Entry {
    uint64_t id;
    std::string name;
    const Entry* next;
  };

  static const Entry* FindFrom(const Entry* entry, uint64_t id);

  // Entries are pushed on the front of their bucket and never change
  // afterwards. The compare-and-swap that pushes one pairs with the loads of
  // the bucket.
  std::array<std::atomic<const Entry*>, 1024> buckets_{};
};

}  // namespace common
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_COMMON_NAME_REGISTRY_H_
