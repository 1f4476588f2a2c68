#ifndef CYBER_TOOLS_CYBER_PERF_HTML_WATERFALLS_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_WATERFALLS_H_

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

page::Waterfall WaterfallOf(const Report& report, const Exhibit& exhibit);

// Returns the link that opens the waterfall of an explanation.
page::Link LinkTo(const Report& report, int subject,
                  const Explanation& explanation);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_WATERFALLS_H_
