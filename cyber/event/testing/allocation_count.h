#ifndef CYBER_EVENT_TESTING_ALLOCATION_COUNT_H_
#define CYBER_EVENT_TESTING_ALLOCATION_COUNT_H_

#include <cstddef>

namespace apollo {
namespace cyber {
namespace event {

// Returns how often the calling thread has called operator new, which this
// library replaces.
size_t AllocationCount();

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_TESTING_ALLOCATION_COUNT_H_
