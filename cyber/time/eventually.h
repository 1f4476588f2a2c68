#ifndef CYBER_TIME_EVENTUALLY_H_
#define CYBER_TIME_EVENTUALLY_H_

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// For tests: whether another thread makes `condition` true, given ample time.
template <typename Condition>
bool Eventually(Condition condition) {
  const Time limit = Time::MonoTime() + Duration::FromSeconds(30);
  while (!condition()) {
    if (Time::MonoTime() > limit) {
      return false;
    }
    Duration::FromMicroseconds(200).Sleep();
  }
  return true;
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_EVENTUALLY_H_
