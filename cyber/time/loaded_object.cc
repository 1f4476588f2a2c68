#include "cyber/time/loaded_object.h"

#include <cerrno>
#include <cstring>

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

// Returns the first place among `size` bytes where `text` stands and that is
// wanted, or null.
const char* Find(ElfW(Addr) address, size_t size, const char* text,
                 const LoadedObject::Predicate& is_wanted) {
  const char* const begin = reinterpret_cast<const char*>(address);
  const char* const end = begin + size;
  for (const char* place = begin; place != end; ++place) {
    place = static_cast<const char*>(
        memmem(place, end - place, text, std::strlen(text)));
    if (place == nullptr || is_wanted(place)) {
      return place;
    }
  }
  return nullptr;
}

// A string table begins with a NUL, so this cannot leave it.
const char* StartOfString(const char* place) {
  while (place[-1] != '\0') {
    --place;
  }
  return place;
}

}  // namespace

const char* LoadedObject::Path() const {
  return *info_.dlpi_name != '\0' ? info_.dlpi_name : program_invocation_name;
}

// This searches rather than parses, because linkers disagree on the padding
// between notes of different alignment.
const char* LoadedObject::FindNote(const char* prefix,
                                   const Predicate& is_wanted) const {
  const char* note = nullptr;
  for (int i = 0; i < info_.dlpi_phnum && note == nullptr; ++i) {
    const ElfW(Phdr)& segment = info_.dlpi_phdr[i];
    if (segment.p_type == PT_NOTE) {
      note = Find(info_.dlpi_addr + segment.p_vaddr, segment.p_memsz, prefix,
                  is_wanted);
    }
  }
  return note;
}

const char* LoadedObject::FindSymbol(const char* part,
                                     const Predicate& is_wanted) const {
  ElfW(Addr) names = DynamicEntry(DT_STRTAB);
  // The loader has added the base, unless the dynamic section is read-only, as
  // that of the vDSO is.
  if (names < info_.dlpi_addr) {
    names += info_.dlpi_addr;
  }
  const char* const place =
      Find(names, DynamicEntry(DT_STRSZ), part,
           [&](const char* found) { return is_wanted(StartOfString(found)); });
  return place != nullptr ? StartOfString(place) : nullptr;
}

ElfW(Addr) LoadedObject::DynamicEntry(ElfW(Sxword) tag) const {
  for (int i = 0; i < info_.dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = info_.dlpi_phdr[i];
    if (segment.p_type != PT_DYNAMIC) {
      continue;
    }
    for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(
             info_.dlpi_addr + segment.p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) {
        return entry->d_un.d_val;
      }
    }
  }
  return 0;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
