#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_EDGE_SURVEY_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_EDGE_SURVEY_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/excerpt.h"

namespace apollo::cyber::perf {

// Each is two channels, of which the first leads to the second.
using EdgeSet = std::set<std::pair<std::string, std::string>>;

// This leads to a channel that had a message without causes. No channel has the
// empty name.
constexpr char kNoCause[] = "";

// Finds the edges that recorded causes show, without pairing anything. It reads
// nothing if no file can hold causes, and stops after about `max_events`. The
// excerpt may be null. The errors are those of a Merger.
absl::StatusOr<EdgeSet> SurveyEdges(const Catalog& catalog,
                                    const Excerpt* excerpt, int64_t max_events);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_EDGE_SURVEY_H_
