#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_FOCUS_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_FOCUS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "cyber/tools/cyber_perf/explain/album.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// What a page has room for. A plain reading of the trace decides this, and a
// second one gathers it, so that neither time nor memory goes into the rest.
struct Focus {
  // These subjects get histograms, series and exhibits. No other gets a cause.
  AlbumPlans albums;
  // A series of one of them has at most this many steps.
  absl::flat_hash_map<std::string, int> max_steps;
};

Focus ChooseFocus(const Report& survey);

// Returns the name of each chain, channel, reader and task once, those first
// that someone in search of a fault is likeliest to want. A chain is named by
// its channels, joined by commas.
std::vector<std::string> NamesByInterest(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_FOCUS_H_
