#ifndef CYBER_TIME_LOGGING_H_
#define CYBER_TIME_LOGGING_H_

// The time and timer libraries log through these, so that they neither crash
// their host at shutdown nor flood its log.

#include <cstdint>
#include <string>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// These log through glog, or to stderr once the process is shutting down. A
// fork of Cyber RT deletes its logger at shutdown, and glog would then crash.
void LogWarning(const std::string& message);
void LogError(const std::string& message);

// Limits a recurring message to `burst` occurrences in five seconds. Not
// thread-safe.
class LogThrottle {
 public:
  explicit LogThrottle(int burst = 1) : burst_(burst) {}

  // Returns whether the message may be logged at the monotonic time `now`. If
  // so, appends to `*message` how many were suppressed since the last one.
  bool Admit(Time now, std::string* message);

 private:
  int burst_;
  int admitted_ = 0;
  Time window_end_;
  uint64_t suppressed_ = 0;
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_LOGGING_H_
