#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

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
  // One line that names the subject, the figure and the limit.
  std::string text;
};

// The chains that `rules` concern, among those that can be measured in a trace
// whose report is `survey`.
std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& survey);

// A verdict for each limit and each name that its rule matches, leaving out the
// channels and tasks that `in_scope`, if set, refuses. What cannot be shown to
// hold is broken: a rule that matches nothing, a limit that the trace cannot
// decide, a trace without events.
std::vector<Verdict> CheckBudget(
    const std::vector<Rule>& rules, const Report& report,
    const std::function<bool(absl::string_view)>& in_scope = nullptr);

bool Passed(const std::vector<Verdict>& verdicts);

// Ends in a line that begins with PASS or FAIL.
void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
