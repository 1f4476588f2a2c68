#ifndef CYBER_TOOLS_CYBER_PERF_HTML_SYSTEM_GRAPH_H_
#define CYBER_TOOLS_CYBER_PERF_HTML_SYSTEM_GRAPH_H_

#include "cyber/tools/cyber_perf/html/page.pb.h"
#include "cyber/tools/cyber_perf/html/subjects.h"

namespace apollo::cyber::perf {

// Returns how messages flow among the first `subject_count` subjects of a page.
// A task is in it if it reads or sends, or if it lost time.
page::Graph GraphOf(const Report& report, const SubjectIndex& index,
                    int subject_count);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_HTML_SYSTEM_GRAPH_H_
