#ifndef CYBER_EVENT_USAGE_STOP_DETECTOR_H_
#define CYBER_EVENT_USAGE_STOP_DETECTOR_H_

#include <chrono>
#include <cstdint>

#include "cyber/event/usage/thread_source.h"

namespace apollo {
namespace cyber {
namespace event {

// A time in which no thread of the process ran. See StopFields.
struct ProcessStop {
  uint64_t ended_ns_ago;
  uint64_t min_ns;
  uint64_t max_ns;
};

// Finds the stops of a process, such as by SIGSTOP, a debugger or a frozen
// container, from how long one of its threads oversleeps. A wait for a CPU does
// not count, so it finds none if the kernel does not tell of those. Only the
// thread of `source` may use it.
class StopDetector {
 public:
  // It must have overslept by this much.
  static constexpr int64_t kMinOversleptNs = 50000000;

  // Without a source, it does nothing.
  explicit StopDetector(ThreadSource* source) : source_(source) {}

  // These surround a sleep of at most `timeout`, and nothing else that may
  // block. AfterSleep() returns whether there was a stop.
  void BeforeSleep();
  bool AfterSleep(std::chrono::nanoseconds timeout, ProcessStop* stop);

 private:
  ThreadSource* const source_;
  int64_t run_queue_ns_ = -1;
  int64_t began_ns_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_USAGE_STOP_DETECTOR_H_
