#ifndef CYBER_EVENT_RUNTIME_THIS_PROCESS_H_
#define CYBER_EVENT_RUNTIME_THIS_PROCESS_H_

#include <cstdint>
#include <string>

#include "cyber/event/format/part_info.h"

namespace apollo {
namespace cyber {
namespace event {

// Returns what all runs of one program have in common. Each word of `command`
// ends in a NUL.
uint64_t ProgramId(const std::string& executable, const std::string& command);

// Describes a new run of the calling process. It is safe in a forked child.
RunInfo DescribeThisProcess(const std::string& directory, int32_t utc_offset_s,
                            uint64_t now_ns);

// Reads the id that the kernel gives its current boot. Unlike the hostname and
// /etc/machine-id, it does not come from a container's image. The result is
// empty unless the file holds a UUID. It is safe in a forked child.
MachineId ReadMachineId(
    const std::string& path = "/proc/sys/kernel/random/boot_id");

// Returns how far local time is ahead of UTC now. It takes a lock in the C
// library, so it is not safe in a forked child.
int32_t UtcOffsetSeconds();

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RUNTIME_THIS_PROCESS_H_
