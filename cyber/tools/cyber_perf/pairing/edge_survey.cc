#include "cyber/tools/cyber_perf/pairing/edge_survey.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/pairing/pairer.h"
#include "cyber/tools/cyber_perf/trace/merger.h"

namespace apollo::cyber::perf {

absl::StatusOr<EdgeSet> SurveyEdges(const Catalog& catalog,
                                    const Excerpt* excerpt,
                                    int64_t max_events) {
  EdgeSet edges;
  if (absl::c_none_of(catalog.processes(), HasCompactPart)) {
    return edges;
  }
  Merger merger(catalog, Growth::kNone, excerpt);
  std::vector<Source> sources;
  std::vector<std::vector<uint32_t>> causes_by_process(
      catalog.processes().size());
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> known;
  Batch batch;
  do {
    CYBER_PERF_RETURN_IF_ERROR(merger.Next(&batch));
    sources.insert(sources.end(), batch.new_sources.begin(),
                   batch.new_sources.end());
    for (const Event& event : batch.events) {
      if (event.role != Role::kCause && event.role != Role::kSendWithCauses &&
          event.role != Role::kSendWithSomeCauses) {
        continue;
      }
      const Source& source = sources[event.source];
      std::vector<uint32_t>& causes = causes_by_process[source.process];
      if (event.role == Role::kCause) {
        causes.push_back(source.base);
        continue;
      }
      if (causes.empty() &&
          known.emplace(SourceTable::kNone, source.base).second) {
        edges.emplace(kNoCause, NameOf(source));
      }
      for (const uint32_t cause : causes) {
        if (known.emplace(cause, source.base).second) {
          edges.emplace(NameOf(sources[cause]), NameOf(source));
        }
      }
      causes.clear();
    }
    max_events -= static_cast<int64_t>(batch.events.size());
  } while (!batch.events.empty() && max_events > 0);
  return edges;
}

}  // namespace apollo::cyber::perf
