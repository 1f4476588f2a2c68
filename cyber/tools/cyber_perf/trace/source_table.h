#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// A channel or a task, as one process knows it. A channel has a further source
// for each writer id, each named reader, and each pair of these that occurs.
struct Source {
  EventType type;
  int process;
  // This counts the distinct names of this type, from 0.
  uint32_t name_index;
  // It is as the trace has it, not printable, and lives as long as the table.
  std::string_view name;

  // The index of the source that has neither a writer id nor a reader. That one
  // comes first, and has its own index here.
  uint32_t base;
  uint64_t writer_id = 0;  // It is 0 if it is unknown.
  // Only a FETCH, a CALLBACK and the TRANS_END that ends a callback can have a
  // reader. It is like `name`, and empty if there is none.
  std::string_view reader = {};
};

// Gives each source an index, in the order of their first events.
class SourceTable {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  SourceTable() : slots_(64, kNone) {}

  // Returns the base source's index, or kNone. This runs for every event.
  uint32_t Find(EventType type, int process, std::string_view name) const {
    size_t slot = Hash(process, name);
    for (;; ++slot) {
      const uint32_t index = slots_[slot & (slots_.size() - 1)];
      if (index == kNone) {
        return kNone;
      }
      const Source& source = sources_[index];
      if (IsSame(source.name, name) && source.process == process &&
          source.type == type) {
        return index;
      }
    }
  }

  // Adds a source that Find() did not know. Returns kNone if its process has
  // too many names, and an error if another limit is passed.
  absl::StatusOr<uint32_t> Add(EventType type, int process,
                               std::string_view name);

  // Returns the source that differs from `base` by a writer id, a reader, both
  // or neither, and adds it if it is new. Returns kNone if it would pass a
  // limit.
  uint32_t VariantOf(uint32_t base, uint64_t writer_id,
                     std::string_view reader);

  const std::vector<Source>& sources() const { return sources_; }

 private:
  // Multiplies two words, and folds the halves of the product together.
  static uint64_t Mix(uint64_t a, uint64_t b) {
    const auto product = static_cast<__uint128_t>(a ^ 0x9e3779b97f4a7c15) *
                         (b ^ 0xc2b2ae3d27d4eb4f);
    return static_cast<uint64_t>(product) ^
           static_cast<uint64_t>(product >> 64);
  }

  // Returns eight bytes from `at`, or else the last eight. Callers always take
  // four words, so that names of different lengths take the same branches.
  static uint64_t WordOf(std::string_view name, size_t at) {
    uint64_t word;
    std::memcpy(&word, name.data() + std::min(at, name.size() - 8), 8);
    return word;
  }

  static bool IsSame(std::string_view a, std::string_view b) {
    if (a.size() != b.size() || a.size() < 8 || a.size() > 32) {
      return a == b;
    }
    const auto change = [&](size_t at) {
      return WordOf(a, at) ^ WordOf(b, at);
    };
    return (change(0) | change(8) | change(16) | change(24)) == 0;
  }

  static size_t Hash(int process, std::string_view name) {
    uint64_t hash = static_cast<uint64_t>(process) << 32 | name.size();
    if (name.size() < 8) {
      for (const char byte : name) {
        hash = Mix(hash, byte);
      }
      return Mix(hash, 0);
    }
    const auto word = [&](size_t at) { return WordOf(name, at); };
    for (size_t at = 0; at < name.size(); at += 32) {
      hash = Mix(Mix(hash ^ word(at), word(at + 8)),
                 Mix(word(at + 16), word(at + 24)));
    }
    return hash;
  }

  void Place(uint32_t index);

  // The table has the base sources. It uses open addressing, and is at most a
  // quarter full.
  std::vector<uint32_t> slots_;
  std::vector<Source> sources_;
  // There is one map for tasks and one for channels. Sources point into the
  // keys.
  std::unordered_map<std::string, uint32_t> name_indexes_[2];
  std::unordered_map<int, int> names_by_process_[2];

  // The key has the base, the writer id and the reader.
  absl::flat_hash_map<std::tuple<uint32_t, uint64_t, std::string_view>,
                      uint32_t>
      variants_;
  std::unordered_map<int, int> variants_by_process_;
  // These are the readers of each base. Sources point into them.
  std::unordered_map<uint32_t, std::set<std::string, std::less<>>> readers_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
