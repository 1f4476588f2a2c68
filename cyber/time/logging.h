#ifndef CYBER_TIME_LOGGING_H_
#define CYBER_TIME_LOGGING_H_

// How the time and timer libraries complain without harming their host.

#include <cstdint>
#include <string>

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace time_internal {

// These log through glog, or to stderr once the process is shutting down: a
// fork deletes its logger then, and glog would crash.
void LogWarning(const std::string& message);
void LogError(const std::string& message);

// Lets a recurring message through `burst` times in five seconds. Not
// thread-safe.
class Throttle {
 public:
  explicit Throttle(int burst = 1) : burst_(burst) {}

  // Whether to report now, on the monotonic clock. If so, appends to `*message`
  // how many were held back since the last.
  bool Admit(Time now, std::string* message);

 private:
  int burst_;
  int admitted_ = 0;
  Time window_end_;
  uint64_t held_back_ = 0;
};

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIME_LOGGING_H_
