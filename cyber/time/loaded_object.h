#ifndef CYBER_TIME_LOADED_OBJECT_H_
#define CYBER_TIME_LOADED_OBJECT_H_

#include <link.h>

#include <functional>

namespace apollo {
namespace cyber {
namespace time_internal {

// Reads a program or a shared library where the dynamic loader has mapped it.
// What it reads survives `strip`. Use it only within a callback of
// dl_iterate_phdr(), which keeps the object from being unloaded.
class LoadedObject {
 public:
  using Predicate = std::function<bool(const char* text)>;

  explicit LoadedObject(const dl_phdr_info& info) : info_(info) {}

  const char* Path() const;

  // Returns the first string in its ELF notes that begins with `prefix` and is
  // wanted, or null.
  const char* FindNote(const char* prefix, const Predicate& is_wanted) const;

  // Returns the first mangled name that it imports or exports, that contains
  // `part` and is wanted, or null.
  const char* FindSymbol(const char* part, const Predicate& is_wanted) const;

 private:
  // Returns the value of an entry in the dynamic section, or 0 if it has none.
  ElfW(Addr) DynamicEntry(ElfW(Sxword) tag) const;

  const dl_phdr_info& info_;
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_LOADED_OBJECT_H_
