#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_

#include <vector>

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// Here and below, `task` and `tasks` are as TasksApart() gives them.
About AboutOf(const Task& task);

Section TasksSection(const std::vector<Task>& tasks, Detail detail);
Section ActivationsSection(const Report& report,
                           const std::vector<Task>& tasks);
Section ProcessorsSection(const Report& report);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TASK_TABLES_H_
