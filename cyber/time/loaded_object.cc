#include "cyber/time/loaded_object.h"

#include <cerrno>
#include <cstdint>
#include <cstring>

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

// Returns the first place among `size` bytes where `text` stands and that is
// wanted, or null.
const char* Find(const char* begin, size_t size, const char* text,
                 const LoadedObject::Predicate& is_wanted) {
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

// Returns the name of the next note of type 1 that has no content and whose
// name begins with `prefix`, or null. This reads across variables, so it hides
// from the sanitizers, and calls nothing that they intercept.
__attribute__((no_sanitize_address, no_sanitize_thread)) const char*
NextEmptyNote(ElfW(Addr) begin, ElfW(Addr) end, const char* prefix) {
  using Header = ElfW(Nhdr);
  for (ElfW(Addr) place = (begin + alignof(Header) - 1) & -alignof(Header);
       place + sizeof(Header) <= end; place += alignof(Header)) {
    const auto* const note = reinterpret_cast<const Header*>(place);
    if (note->n_type != 1 || note->n_descsz != 0 || note->n_namesz == 0 ||
        note->n_namesz > end - place - sizeof(Header)) {
      continue;
    }
    const auto* const name = reinterpret_cast<const char*>(note + 1);
    size_t matched = 0;
    while (matched < note->n_namesz && prefix[matched] != '\0' &&
           name[matched] == prefix[matched]) {
      ++matched;
    }
    if (prefix[matched] == '\0' && name[note->n_namesz - 1] == '\0') {
      return name;
    }
  }
  return nullptr;
}

// A Bloom filter, the buckets and the symbols' hashes follow this.
struct GnuHashTable {
  uint32_t bucket_count;
  uint32_t first_symbol;
  uint32_t filter_size;
  uint32_t filter_shift;
};

uint32_t GnuHash(const char* name) {
  uint32_t hash = 5381;
  for (; *name != '\0'; ++name) {
    hash = hash * 33 + static_cast<unsigned char>(*name);
  }
  return hash;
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
      note =
          Find(reinterpret_cast<const char*>(info_.dlpi_addr + segment.p_vaddr),
               segment.p_memsz, prefix, is_wanted);
    }
  }
  return note;
}

// Notes move together, and most often to a new segment at the end.
const char* LoadedObject::FindMovedNote(const char* prefix,
                                        const Predicate& is_wanted) const {
  bool has_seen_notes = false;
  for (int i = info_.dlpi_phnum - 1; i >= 0 && !has_seen_notes; --i) {
    const ElfW(Phdr)& segment = info_.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) {
      continue;
    }
    ElfW(Addr) place = info_.dlpi_addr + segment.p_vaddr;
    const ElfW(Addr) end = place + segment.p_filesz;
    while (const char* const note = NextEmptyNote(place, end, prefix)) {
      if (is_wanted(note)) {
        return note;
      }
      has_seen_notes = true;
      place = reinterpret_cast<ElfW(Addr)>(note);
    }
  }
  return nullptr;
}

const char* LoadedObject::FindSymbol(const char* part,
                                     const Predicate& is_wanted) const {
  const char* const place =
      Find(Table<char>(DT_STRTAB), DynamicEntry(DT_STRSZ), part,
           [&](const char* found) { return is_wanted(StartOfString(found)); });
  return place != nullptr ? StartOfString(place) : nullptr;
}

// Both x86-64 and AArch64 use relocations with addends.
const char* LoadedObject::FindImport(const Predicate& is_wanted) const {
  const auto* const names = Table<char>(DT_STRTAB);
  const auto* const symbols = Table<ElfW(Sym)>(DT_SYMTAB);
  const auto* const calls = Table<ElfW(Rela)>(DT_JMPREL);
  const size_t count = DynamicEntry(DT_PLTRELSZ) / sizeof(*calls);
  for (size_t i = 0; i < count; ++i) {
    const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(calls[i].r_info)];
    if (symbol.st_shndx == SHN_UNDEF &&
        ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL &&
        is_wanted(names + symbol.st_name)) {
      return names + symbol.st_name;
    }
  }
  return nullptr;
}

// dlsym() would not do, since it sees only its caller's scope, and takes the
// loader's locks in the opposite order to ours.
bool LoadedObject::Exports(const char* name) const {
  const auto* const names = Table<char>(DT_STRTAB);
  const auto* const symbols = Table<ElfW(Sym)>(DT_SYMTAB);
  const auto defines = [&](uint32_t index) {
    return symbols[index].st_shndx != SHN_UNDEF &&
           std::strcmp(names + symbols[index].st_name, name) == 0;
  };

  const auto* const table = Table<GnuHashTable>(DT_GNU_HASH);
  if (table != nullptr && table->bucket_count != 0) {
    const auto* const filter = reinterpret_cast<const ElfW(Addr)*>(table + 1);
    const auto* const buckets =
        reinterpret_cast<const uint32_t*>(filter + table->filter_size);
    const uint32_t* const hashes = buckets + table->bucket_count;
    // The lowest bit of a hash marks the last symbol in its bucket.
    uint32_t index = buckets[GnuHash(name) % table->bucket_count];
    for (bool is_past = index == STN_UNDEF; !is_past; ++index) {
      if (defines(index)) {
        return true;
      }
      is_past = (hashes[index - table->first_symbol] & 1) != 0;
    }
    return false;
  }

  // The second word of the older table is the number of symbols.
  const auto* const older = Table<uint32_t>(DT_HASH);
  for (uint32_t index = 0; older != nullptr && index < older[1]; ++index) {
    if (defines(index)) {
      return true;
    }
  }
  return false;
}

template <typename Element>
const Element* LoadedObject::Table(ElfW(Sxword) tag) const {
  ElfW(Addr) address = DynamicEntry(tag);
  // The loader has added the base, unless the dynamic section is read-only, as
  // that of the vDSO is.
  if (address != 0 && address < info_.dlpi_addr) {
    address += info_.dlpi_addr;
  }
  return reinterpret_cast<const Element*>(address);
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
