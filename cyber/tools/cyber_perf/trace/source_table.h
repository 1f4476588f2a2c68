#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/line_parser.h"

namespace apollo::cyber::perf {

// A channel or a task, as one process knows it.
struct Source {
  EventKind kind;
  int process;
  // Counts the distinct names of this kind, from 0.
  uint32_t name_index;
  // The bytes of the trace. They live as long as the table.
  absl::string_view name;
};

// Numbers the sources in the order of their first events.
class SourceTable {
 public:
  static constexpr uint32_t kRefused = UINT32_MAX;

  SourceTable() : slots_(64, kRefused) {}

  // The source's number, or kRefused if a new one would pass a limit.
  uint32_t Find(EventKind kind, int process, absl::string_view name) {
    size_t slot = Hash(process, name);
    for (;; ++slot) {
      const uint32_t index = slots_[slot & (slots_.size() - 1)];
      if (index == kRefused) {
        return Add(kind, process, name);
      }
      const Source& source = sources_[index];
      if (IsSame(source.name, name) && source.process == process &&
          source.kind == kind) {
        return index;
      }
    }
  }

  const std::vector<Source>& sources() const { return sources_; }

  // Which limit made Find refuse.
  const std::string& refusal() const { return refusal_; }

 private:
  static uint64_t Mix(uint64_t hash, uint64_t word) {
    const auto product =
        static_cast<__uint128_t>(hash ^ word) * 0x9e3779b97f4a7c15;
    return static_cast<uint64_t>(product) ^
           static_cast<uint64_t>(product >> 64);
  }

  // Words overlap rather than run past the end, and are taken four at a time,
  // so that names of different lengths take the same branches.
  static uint64_t WordOf(absl::string_view name, size_t at) {
    return LoadWord(name.data() + std::min(at, name.size() - 8));
  }

  static bool IsSame(absl::string_view a, absl::string_view b) {
    if (a.size() != b.size() || a.size() < 8 || a.size() > 32) {
      return a == b;
    }
    const auto change = [&](size_t at) {
      return WordOf(a, at) ^ WordOf(b, at);
    };
    return (change(0) | change(8) | change(16) | change(24)) == 0;
  }

  static size_t Hash(int process, absl::string_view name) {
    uint64_t hash = static_cast<uint64_t>(process) << 32 | name.size();
    if (name.size() < 8) {
      for (const char byte : name) {
        hash = Mix(hash, byte);
      }
      return Mix(hash, 0);
    }
    const auto word = [&](size_t at) { return WordOf(name, at); };
    for (size_t at = 0; at < name.size(); at += 32) {
      hash = Mix(Mix(hash, word(at)), word(at + 8)) +
             Mix(Mix(at, word(at + 16)), word(at + 24));
    }
    return hash;
  }

  uint32_t Add(EventKind kind, int process, absl::string_view name);
  void Place(uint32_t index);

  // Open addressing, at most a quarter full.
  std::vector<uint32_t> slots_;
  std::vector<Source> sources_;
  // By kind.
  std::unordered_map<std::string, uint32_t> name_indexes_[2];
  std::string refusal_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_TABLE_H_
