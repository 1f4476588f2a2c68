#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_

#include <ostream>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/compare/budget.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

struct Verdict {
  enum class Result {
    kBroken,
    // The trace lacks the figure here, but has it for another match of the
    // same glob.
    kNotMeasured,
    kHeld,
  };

  Result result;
  // This is one line that names the subject, the figure and the limit.
  std::string text;
};

// Returns the chains that `rules` name or match, leaving out those that the
// trace does not have. `report` is a report on that trace, made without chains.
std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& report);

// Returns a verdict for each limit and each name that its rule matches. If
// there are `name_globs`, only the channels and tasks that match one are
// checked. Whatever cannot be shown to hold is broken: a rule that matches
// nothing, a limit that the trace cannot decide, and a trace without events.
std::vector<Verdict> CheckBudget(const std::vector<Rule>& rules,
                                 const Report& report,
                                 const std::vector<std::string>& name_globs);

bool Passed(const std::vector<Verdict>& verdicts);

// The last line that this prints begins with PASS or FAIL.
void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
