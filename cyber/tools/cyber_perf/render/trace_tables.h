#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_TRACE_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_TRACE_TABLES_H_

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

// These tables are on the trace itself, and on whole processes.
Section RecordingsSection(const Report& report);
Section MarksSection(const Report& report);
Section ClockStepsSection(const Report& report);
Section StopsSection(const Report& report);
Section FilesSection(const Report& report, Detail detail);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_TRACE_TABLES_H_
