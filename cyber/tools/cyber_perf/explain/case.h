#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASE_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "cyber/tools/cyber_perf/explain/neighbours.h"
#include "cyber/tools/cyber_perf/explain/question.h"
#include "cyber/tools/cyber_perf/explain/step.h"
#include "cyber/tools/cyber_perf/explain/verdict.h"

namespace apollo::cyber::perf {

// One message or one run, laid out.
struct Case {
  Question::Rank rank;
  // This counts the subject's cases from 1, and its dead ends from -1 down.
  int64_t number;
  TimeSpan span;
  std::optional<uint64_t> seq;
  // For a dead end of a chain, the hop at whose send it ends, and otherwise 0.
  size_t last_hop = 0;
  int64_t usual_ns = 0;
  std::vector<TracedStep> steps = {};
  std::optional<Verdict> verdict = std::nullopt;
  // They are looked for only for a page.
  Neighbours neighbours = {};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_CASE_H_
