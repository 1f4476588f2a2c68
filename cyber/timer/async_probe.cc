#include "cyber/timer/async_probe.h"

#include <atomic>
#include <memory>

#include "cyber/timer/post_or_else.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

constexpr Duration AsyncProbe::kInterval;

void AsyncProbe::Poll(Time now) {
  if (now < next_probe_) {
    return;
  }
  const auto dropped = std::make_shared<std::atomic<bool>>(false);
  PostOrElse(
      host_, [] {}, [dropped] { *dropped = true; });
  next_probe_ = now + kInterval;
  if (!*dropped) {
    dropping_since_ = Time::MAX;
    // Probes become rarer as the wait goes on, so that they do not fill a
    // stalled queue themselves.
    next_probe_ += (now - began_) / 8;
  } else if (!IsDroppingJobs()) {
    dropping_since_ = now;
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
