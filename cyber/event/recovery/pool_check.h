#ifndef CYBER_EVENT_RECOVERY_POOL_CHECK_H_
#define CYBER_EVENT_RECOVERY_POOL_CHECK_H_

#include <cstdint>
#include <string>

#include "cyber/event/buffer/pool_layout.h"

namespace apollo {
namespace cyber {
namespace event {

// A crashing program may have overwritten any part of its pool, so recovery
// validates the pool first. These functions are safe on any contents. A check
// returns "" if it passes, and otherwise a phrase such as "is damaged: ...".

// Returns whether the pool has a layout version that only another release can
// recover.
bool HasOtherVersion(const PoolView& pool);

// Checks that the header's strings, lists and checkpoint are safe to use.
std::string CheckHeader(const PoolView& pool);

// Checks that Drain::FinishAfterCrash() is safe and will write well-formed
// events, and sets `events` to their number. CheckHeader() must have passed.
std::string CheckChunks(const PoolView& pool, uint64_t* events);

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_RECOVERY_POOL_CHECK_H_
