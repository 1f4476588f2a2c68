#include "cyber/tools/cyber_perf/trace/source_registry.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

absl::Status SourceRegistry::Adopt(const SourceTable& table,
                                   std::vector<uint32_t>* indexes) {
  while (indexes->size() < table.sources().size()) {
    Source source = table.sources()[indexes->size()];
    const auto added = static_cast<uint32_t>(sources_.size());
    if (source.base == indexes->size()) {
      if (sources_.size() - variants_ == kMaxSources) {
        return Error(
            "the channels and tasks of all processes pass the limit of ",
            FormatCount(kMaxSources), "; give fewer files at a time");
      }
      auto& names = name_indexes_[KindOf(source.type)];
      source.name_index =
          names.try_emplace(source.name, names.size()).first->second;
      source.base = added;
    } else {
      source.base = (*indexes)[source.base];
      source.name_index = sources_[source.base].name_index;
      ++variants_;
    }
    sources_.push_back(source);
    indexes->push_back(added);
  }
  return absl::OkStatus();
}

}  // namespace apollo::cyber::perf
