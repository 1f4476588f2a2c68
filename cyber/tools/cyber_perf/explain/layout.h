#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_LAYOUT_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_LAYOUT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cyber/tools/cyber_perf/explain/history.h"
#include "cyber/tools/cyber_perf/explain/step.h"
#include "cyber/tools/cyber_perf/pairing/coverage.h"

namespace apollo::cyber::perf {

// A message's way along a chain.
struct ChainWay {
  // They must outlive the steps.
  const std::vector<std::string>* channels;
  std::vector<fact::Journey::Leg> legs;
};

// A message's way to one process, as far as its channel's latency goes.
struct ChannelWay {
  ChannelWay(absl::string_view name, const fact::Delivery& delivery);

  absl::string_view channel;
  fact::Send send;
  int process;
  // The end of its transport, and of its time in a queue if it had one.
  int64_t arrived_ns;
  int64_t end_ns;
  std::optional<std::pair<TransPerf, TransPerf>> slowest_stages;
};

// Something that can be laid out. A stint's way begins when it is due.
using Way = std::variant<ChainWay, ChannelWay, Stint>;

enum class Depth { kTimesOnly, kWithEvidence };

// Divides the time of a way into steps that add up to it exactly, hop by hop.
// None has a length of 0. `history` should have the runs around that time.
std::vector<TracedStep> LayOut(const Way& way, const History& history,
                               const Coverage& coverage, Depth depth);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_LAYOUT_H_
