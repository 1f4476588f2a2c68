#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace apollo::cyber::perf {

// One limit of a budget file.
struct Limit {
  bool IsBrokenBy(double measured) const {
    return figure == "min_rate_hz" ? measured < value : measured > value;
  }

  // Both are spelt as in the file. A time limit has a figure ("latency") and a
  // statistic ("p99"). Any other limit has only a figure ("max_lost").
  std::string figure;
  std::string statistic;
  // A time limit is in nanoseconds; any other, in the unit that `figure` names.
  double value = 0;
};

// One entry of a budget file.
struct Rule {
  std::string kind;  // "channel", "task" or "chain"
  // This is a name or a glob, made printable like the names in a report.
  std::string pattern;
  // A rule has at least one limit.
  std::vector<Limit> limits;
  // This is from 0 to 100.
  double max_unseen_percent = 0;
  // Whether it is only for a chain that has no channels but those it names.
  bool is_direct = false;
};

// Reads a file of up to 1 MiB in the text form of budget.proto. An error gives
// the file, the line and the cause. A file without rules is an error too.
absl::StatusOr<std::vector<Rule>> ReadBudget(const std::string& path);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_
