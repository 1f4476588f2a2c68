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

  // Does the same for a note with no content that the program headers have lost
  // track of, as they do after patchelf 0.9 or 0.10. It may read all the
  // object.
  const char* FindMovedNote(const char* prefix,
                            const Predicate& is_wanted) const;

  // Returns the first mangled name that it imports or exports, that contains
  // `part` and is wanted, or null.
  const char* FindSymbol(const char* part, const Predicate& is_wanted) const;

  // Returns the first wanted name of a function that it leaves to the loader to
  // find, at the first call if it binds lazily, or null. Weak ones do not
  // count.
  const char* FindImport(const Predicate& is_wanted) const;

  bool Exports(const char* name) const;

 private:
  // Returns the table that an entry in the dynamic section points to, or null.
  template <typename Element>
  const Element* Table(ElfW(Sxword) tag) const;

  // Returns the value of an entry in the dynamic section, or 0 if it has none.
  ElfW(Addr) DynamicEntry(ElfW(Sxword) tag) const;

  const dl_phdr_info& info_;
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_LOADED_OBJECT_H_
