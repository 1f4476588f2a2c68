#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_FLOW_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_FLOW_FIGURES_H_

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/pairing/edge_survey.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Messages on one channel that one task made because of those on another.
struct EdgeFigures {
  absl::string_view from;
  absl::string_view to;
  absl::string_view task;
  // Whether either channel is shown.
  bool is_shown;
  // This counts those on `to` that were sent in the range.
  int64_t messages = 0;
};

// The calls to one service that were made in the range.
struct ServiceFigures {
  int64_t calls = 0;
  int64_t unanswered = 0;
  Histogram round_trip;
  WorstSample worst;
  // The task that made that call, or "".
  absl::string_view worst_caller;
  // Whether any request lacked its client's id.
  bool lacks_ids = false;
};

// What the recorded causes say of the system as a whole.
class FlowFigures {
 public:
  explicit FlowFigures(const Scope& scope) : scope_(scope) {}

  void Add(const fact::Work& work);
  void Add(const fact::ServiceCall& call);
  void Reset();

  // These are sorted by their channels and their task.
  std::vector<EdgeFigures> Edges() const;
  // Returns what SurveyEdges() would.
  EdgeSet Graph() const;
  // Returns, for each channel, the named tasks that sent on it without a cause.
  std::map<absl::string_view, std::set<absl::string_view>> SourceTasks() const;
  const std::map<absl::string_view, ServiceFigures>& services() const {
    return services_;
  }
  // Counts, for each channel, the sends that had too many causes to record.
  const std::map<absl::string_view, int64_t>& sends_omitting_causes() const {
    return sends_omitting_causes_;
  }

 private:
  const Scope& scope_;
  absl::flat_hash_map<std::tuple<ChannelId, ChannelId, absl::string_view>,
                      EdgeFigures>
      edges_;
  // Each is a channel and a task.
  absl::flat_hash_set<std::pair<absl::string_view, absl::string_view>>
      sometimes_uncaused_;
  std::map<absl::string_view, ServiceFigures> services_;
  std::map<absl::string_view, int64_t> sends_omitting_causes_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_FLOW_FIGURES_H_
