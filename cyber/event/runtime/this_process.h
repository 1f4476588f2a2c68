#ifndef CYBER_EVENT_RUNTIME_THIS_PROCESS_H_
#define CYBER_EVENT_RUNTIME_THIS_PROCESS_H_

#include <cstdint>
#include <string>

#include "cyber/event/format/part_info.h"

namespace apollo {
namespace cyber {
namespace event {

// Describes a new run of the calling process. It is safe in a forked child.
RunInfo DescribeThisProcess(const std::string& directory, int32_t utc_offset_s,
                            uint64_t now_ns);

// Returns how far local time is ahead of UTC now. It takes a lock in the C
// library, so it is not safe in a forked child.
int32_t UtcOffsetSeconds();

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_THIS_PROCESS_H_
