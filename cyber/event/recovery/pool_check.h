#ifndef CYBER_EVENT_RECOVERY_POOL_CHECK_H_
#define CYBER_EVENT_RECOVERY_POOL_CHECK_H_

#include <cstdint>
#include <string>

#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// A dying program may have written anything into its pool. These take any
// bytes, and return what is wrong with them, or "".

// Whether the pool is of another release, which may yet come to recover it.
bool HasOtherVersion(const PoolView& pool);

// If this passes, the header's strings, lists and checkpoint can be used.
std::string CheckHeader(const PoolView& pool);

// If this passes too, Drain::Salvage() is safe and writes well-formed lines.
// Counts those lines in `events`.
std::string CheckChunks(const PoolView& pool, uint64_t* events);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RECOVERY_POOL_CHECK_H_
