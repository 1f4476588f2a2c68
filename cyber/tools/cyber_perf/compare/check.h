#ifndef CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
#define CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_

#include <ostream>
#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/compare/budget.h"
#include "cyber/tools/cyber_perf/report/options.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

#include "absl/status/statusor.h"

namespace apollo::cyber::perf {

struct Verdict {
  enum class Result {
    kBroken,
    // What the trace does not show could break the limit.
    kCannotBeShown,
    // The trace lacks the figure here, but has it for another match of the
    // same glob.
    kNotMeasured,
    kHeld,
  };

  Result result;
  // This names the subject and the limit, such as "task t: wait max 1.00 ms".
  std::string limit;
  // This goes on with the same line. Unless the limit held, it says why not.
  std::string remark = {};
};

// Returns the chains that `rules` name or match, leaving out those that the
// trace does not have. `report` is a report on that trace, made without chains.
std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& report);

// Returns a verdict for each limit and each name that its rule matches. If
// there are `name_globs`, only the channels and tasks that match one are
// checked. Tasks of one name are judged for each program. A rule that matches
// nothing cannot be shown, and neither can any on a trace without events.
std::vector<Verdict> CheckBudget(const std::vector<Rule>& rules,
                                 const Report& report,
                                 const std::vector<std::string>& name_globs);

struct CheckResult {
  Report report;
  std::vector<Verdict> verdicts;
};

// Reads the traces and judges them, as CheckBudget() does. Of several
// recordings, each must keep to the limits by itself too. The errors are those
// of Analyze(); `options` must have no chains and no name filter.
absl::StatusOr<CheckResult> CheckTraces(
    const std::vector<Rule>& rules, const std::vector<std::string>& paths,
    const std::vector<std::string>& name_globs, AnalysisOptions options);

bool Passed(const std::vector<Verdict>& verdicts);

// The last line that this prints begins with PASS or FAIL.
void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_COMPARE_CHECK_H_
