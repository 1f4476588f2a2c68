#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_

#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

About AboutOf(const TaskRow& row);

Section TasksSection(const std::vector<TaskRow>& tasks, Detail detail);
Section ActivationsSection(const Report& report,
                           const std::vector<TaskRow>& tasks);
Section ProcessorsSection(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_
