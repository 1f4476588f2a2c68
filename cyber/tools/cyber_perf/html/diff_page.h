#ifndef CYBER_TOOLS_CYBER_PERF_HTML_DIFF_PAGE_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_DIFF_PAGE_H_

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/room.h"
#include "cyber/tools/cyber_perf/report/report.pb.h"

namespace apollo::cyber::perf {

// Returns a page with the changes between two detailed reports, on which the
// distributions of each subject are overlaid. `threshold` is as for Diff().
page::Page PageOfDiff(const Report& before, const Report& after,
                      double threshold, Room room = Room());

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_DIFF_PAGE_H_
