#include "cyber/time/time_source.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

// A slack of 0 would restore the thread's default.
constexpr int64_t kMinimumSlackNs = 1;

}  // namespace

bool MonotonicSource::Wait(const Reading& /*last*/, Time deadline) {
  const timespec until = deadline.ToTimespec();
  const ScopedMinimumTimerSlack minimum_slack;
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
  return true;
}

// This uses syscall() because prctl() would truncate the slack to an int.
ScopedMinimumTimerSlack::ScopedMinimumTimerSlack()
    : saved_slack_ns_(syscall(SYS_prctl, PR_GET_TIMERSLACK, 0L, 0L, 0L, 0L)) {
  if (saved_slack_ns_ > kMinimumSlackNs) {
    prctl(PR_SET_TIMERSLACK, kMinimumSlackNs, 0L, 0L, 0L);
  }
}

ScopedMinimumTimerSlack::~ScopedMinimumTimerSlack() {
  if (saved_slack_ns_ > kMinimumSlackNs) {
    prctl(PR_SET_TIMERSLACK, saved_slack_ns_, 0L, 0L, 0L);
  }
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
