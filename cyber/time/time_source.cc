#include "cyber/time/time_source.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace apollo {
namespace cyber {
namespace time_internal {

namespace {

// Not 0, which would mean the thread's default.
constexpr int64_t kLeastSlackNs = 1;

}  // namespace

bool MonotonicSource::Wait(const Reading& /*last*/, Time deadline) {
  const timespec until = deadline.ToTimespec();
  const ScopedPromptWakeups prompt;
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
  return true;
}

// The C library's prctl() would cut the slack to an int.
ScopedPromptWakeups::ScopedPromptWakeups()
    : usual_slack_ns_(syscall(SYS_prctl, PR_GET_TIMERSLACK, 0L, 0L, 0L, 0L)) {
  if (usual_slack_ns_ > kLeastSlackNs) {
    prctl(PR_SET_TIMERSLACK, kLeastSlackNs, 0L, 0L, 0L);
  }
}

ScopedPromptWakeups::~ScopedPromptWakeups() {
  if (usual_slack_ns_ > kLeastSlackNs) {
    prctl(PR_SET_TIMERSLACK, usual_slack_ns_, 0L, 0L, 0L);
  }
}

}  // namespace time_internal
}  // namespace cyber
}  // namespace apollo
