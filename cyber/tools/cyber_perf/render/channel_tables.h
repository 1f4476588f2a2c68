#ifndef CYBER_TOOLS_CYBER_PERF_RENDER_CHANNEL_TABLES_H_
#define CYBER_TOOLS_CYBER_PERF_RENDER_CHANNEL_TABLES_H_

#include "cyber/tools/cyber_perf/render/section.h"

namespace apollo::cyber::perf {

Section ChannelsSection(const Report& report, Detail detail);
Section StagesSection(const Report& report, Detail detail);
Section RatesSection(const Report& report, Detail detail);

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_RENDER_CHANNEL_TABLES_H_
