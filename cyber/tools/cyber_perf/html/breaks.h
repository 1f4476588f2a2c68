#ifndef CYBER_TOOLS_CYBER_PERF_HTML_BREAKS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_BREAKS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// A stretch of time that the lines of a chart must not cross.
struct Break {
  TimeSpan span;
  std::string text;
  // Whether the trace cannot speak for it. Otherwise it shows that nothing
  // came.
  bool is_unseen;
};

// Returns the blind spans of some processes, and the times between recordings.
std::vector<Break> UnseenBreaks(const Report& report,
                                const std::set<absl::string_view>& paths);

// These return the stretches, outside `unseen`, in which nothing came although
// it usually would have, or although messages were lost. They are as exact as
// the steps of the series.
std::vector<Break> EmptyBreaks(const Report& report, const Channel& channel,
                               const SpanSet& unseen);
std::vector<Break> EmptyBreaks(const Report& report, const Chain& chain,
                               const SpanSet& unseen);
std::vector<Break> EmptyBreaks(const Report& report, const Task& task,
                               const SpanSet& unseen);

// Returns the time of one step of a series.
TimeSpan SpanOfStep(const Series& series, int step);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_BREAKS_H_
