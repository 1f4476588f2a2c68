#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_

#include <string>
#include <vector>

namespace apollo::cyber::perf {

enum class Subject { kChannel, kTask, kChain };

// One limit of a budget file.
struct Limit {
  // As the file spells them: a time limit has both ("latency", "p99"), any
  // other only the first ("max_lost").
  std::string figure;
  std::string statistic;
  // Nanoseconds for a time limit, otherwise in the unit that `figure` names.
  double value = 0;
};

struct Rule {
  Subject subject = Subject::kChannel;
  // A name or a glob, escaped as names are in a report.
  std::string pattern;
  // Never empty.
  std::vector<Limit> limits;
};

// Reads budget.proto's text form, up to 1 MiB of it. On failure, `error` gives
// the file, the line and the cause. A file without rules is a failure.
bool ReadBudget(const std::string& path, std::vector<Rule>* rules,
                std::string* error);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_BUDGET_H_
