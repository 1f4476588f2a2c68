#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_VERDICT_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_VERDICT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/explain/step.h"

namespace apollo::cyber::perf {

// Nothing shorter than this has a cause.
constexpr int64_t kShortestWithCauseNs = 1'000'000;

// Why a message or a run took as long as it did.
struct Verdict {
  // The index of the step that is the cause.
  size_t step;
  // That is the step's kind, or kOverrun for a timer's call that took too long.
  StepKind kind;
  // The time that the cause accounts for.
  int64_t cost_ns;
  // Whether the other messages suffer from it about as much.
  bool is_usual;
  // Whether it is more than the delays of a sound system on a shared machine.
  bool is_notable;
  // The time in a queue that the same cause built up. It is part of the cost.
  int64_t backlog_ns = 0;
};

// Returns nothing if no step stands out. The steps must have their usual times,
// and `usual_ns` is that of the whole. docs/explain.md gives the rules.
std::optional<Verdict> FindCause(const std::vector<TracedStep>& steps,
                                 int64_t usual_ns);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_VERDICT_H_
