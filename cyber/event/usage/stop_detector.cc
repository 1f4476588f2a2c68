#include "cyber/event/usage/stop_detector.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Threads neither stop nor go on all at once.
constexpr int64_t kMarginNs = 2000000;

}  // namespace

constexpr int64_t StopDetector::kMinOversleptNs;

// In both functions, the order makes sure that every wait for a CPU which the
// clock has seen is also in the run queue's time.
void StopDetector::BeforeSleep() {
  if (source_ != nullptr) {
    run_queue_ns_ = source_->RunQueueNs();
    began_ns_ = source_->MonotonicNs();
  }
}

bool StopDetector::AfterSleep(std::chrono::nanoseconds timeout,
                              ProcessStop* stop) {
  if (run_queue_ns_ < 0) {
    return false;
  }
  const int64_t slept_ns = source_->MonotonicNs() - began_ns_;
  if (slept_ns - timeout.count() < kMinOversleptNs) {
    return false;
  }
  const int64_t waited_ns = source_->RunQueueNs() - run_queue_ns_;
  const int64_t overslept_ns = slept_ns - timeout.count() - waited_ns;
  // Other threads may have run while this one waited for a CPU. That was before
  // the stop or after it, so the wait is left out at both ends.
  const int64_t certain_ns = overslept_ns - waited_ns - 2 * kMarginNs;
  if (waited_ns < 0 || overslept_ns < kMinOversleptNs || certain_ns <= 0) {
    return false;
  }
  const int64_t ago_ns = waited_ns + kMarginNs;
  *stop = {static_cast<uint64_t>(ago_ns), static_cast<uint64_t>(certain_ns),
           static_cast<uint64_t>(slept_ns - ago_ns)};
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
