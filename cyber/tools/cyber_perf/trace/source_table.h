#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

// A channel or a task, as one process knows it. A channel has a further source
// for each writer id, each named reader, and each pair of these that occurs.
struct Source {
  EventType type;
  int process;
  // This counts the distinct names of this type in all processes, from 0. It is
  // set only in a SourceRegistry.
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

class SourceRegistry;

// Gives each source of one process an index, in the order of their first
// events. With a table for each process, several can be decoded at once, and a
// line costs the same however many other processes there are.
class SourceTable {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  explicit SourceTable(int process) : process_(process), slots_(64, kNone) {}
  SourceTable(const SourceTable&) = delete;  // Sources point into it.

  // Returns the base source's index, or kNone. This runs for every event.
  uint32_t Find(EventType type, std::string_view name) const {
    for (size_t slot = Hash(name);; ++slot) {
      const uint32_t index = slots_[slot & (slots_.size() - 1)];
      if (index == kNone) {
        return kNone;
      }
      const Source& source = sources_[index];
      if (IsSame(source.name, name) && source.type == type) {
        return index;
      }
    }
  }

  // Adds a source that Find() did not know. Returns kNone if the process has
  // too many names, and an error if the name is too long.
  absl::StatusOr<uint32_t> Add(EventType type, std::string_view name);

  // Returns the source that differs from `base` by a writer id, a reader, both
  // or neither, and adds it if it is new. Returns kNone if it would pass a
  // limit.
  uint32_t VariantOf(uint32_t base, uint64_t writer_id,
                     std::string_view reader) {
    const uint32_t last = last_variants_[base];
    return sources_[last].writer_id == writer_id &&
                   IsSame(sources_[last].reader, reader)
               ? last
               : FindOrAddVariant(base, writer_id, reader);
  }

  // Returns whether the next few blocks could reach the limit on names.
  bool is_crowded() const {
    return std::max(names_[0], names_[1]) > kMaxNamesPerProcess / 2;
  }
  // Beyond that limit, Add() will take the names that `registry` has. That must
  // not change meanwhile.
  void AcceptNamesOf(const SourceRegistry* registry) { registry_ = registry; }
  void RefuseFurtherVariants() { max_variants_ = 0; }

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
    if (a.size() != b.size() || a.size() < 8 || a.size() > 64) {
      return a == b;
    }
    const auto change = [&](size_t at) {
      return (WordOf(a, at) ^ WordOf(b, at)) |
             (WordOf(a, at + 8) ^ WordOf(b, at + 8)) |
             (WordOf(a, at + 16) ^ WordOf(b, at + 16)) |
             (WordOf(a, at + 24) ^ WordOf(b, at + 24));
    };
    return change(0) == 0 && (a.size() <= 32 || change(32) == 0);
  }

  static size_t Hash(std::string_view name) {
    uint64_t hash = name.size();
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

  uint32_t Append(Source source);
  void Place(uint32_t index);
  uint32_t FindOrAddVariant(uint32_t base, uint64_t writer_id,
                            std::string_view reader);

  const int process_;
  const SourceRegistry* registry_ = nullptr;
  // The table has the base sources. It uses open addressing, and is at most a
  // quarter full.
  std::vector<uint32_t> slots_;
  std::vector<Source> sources_;
  std::deque<std::string> texts_;
  // These count the tasks and the channels.
  int names_[2] = {};

  size_t max_variants_ = kMaxVariantsPerProcess;
  // For each base source, the variant that was last asked for.
  std::vector<uint32_t> last_variants_;
  // The key has the base, the writer id and the reader.
  absl::flat_hash_map<std::tuple<uint32_t, uint64_t, std::string_view>,
                      uint32_t>
      variants_;
  // These are the readers of each base.
  absl::flat_hash_map<uint32_t, std::vector<std::string_view>> readers_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
