#ifndef CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_REGISTRY_H_
#define CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_REGISTRY_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"

#include "cyber/tools/cyber_perf/trace/limits.h"
#include "cyber/tools/cyber_perf/trace/source_table.h"

namespace apollo::cyber::perf {

// Gives the sources of all processes one numbering. Not thread-safe.
class SourceRegistry {
 public:
  // Takes in the sources that `table` has gained. `indexes` has the index here
  // of each earlier one, and gets those of the new. It is an error if there are
  // too many in all. The table must outlive this.
  absl::Status Adopt(const SourceTable& table, std::vector<uint32_t>* indexes);

  bool Has(EventType type, std::string_view name) const {
    return name_indexes_[KindOf(type)].contains(name);
  }

  bool has_all_variants() const { return variants_ >= kMaxVariants; }
  const std::vector<Source>& sources() const { return sources_; }

 private:
  static int KindOf(EventType type) {
    return type == EventType::TRANS_EVENT ? 1 : 0;
  }

  std::vector<Source> sources_;
  size_t variants_ = 0;
  // There is one map for tasks and one for channels.
  absl::flat_hash_map<std::string_view, uint32_t> name_indexes_[2];
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TRACE_SOURCE_REGISTRY_H_
