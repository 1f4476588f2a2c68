#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_EXCERPT_CHOICE_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_EXCERPT_CHOICE_H_

#include <cstdint>
#include <optional>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/trace/catalog.h"
#include "cyber/tools/cyber_perf/trace/excerpt.h"

namespace apollo::cyber::perf {

// Returns an excerpt in which `range` has the facts that it has in the whole
// trace, or nothing if the whole must be read, or might as well be.
//
// A reader that went deaf or a task that hung, however long before, matters to
// the range and has no event near it. So an excerpt is given only if all that
// was at work as its process began, at some sampled times since, or near the
// range, is at work on both sides of the range. docs/analysis_rules.md says
// what that leaves open. The clocks must have been aligned.
std::optional<Excerpt> ChooseExcerpt(const Catalog& catalog, TimeSpan range,
                                     int64_t horizon_ns);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_EXCERPT_CHOICE_H_
