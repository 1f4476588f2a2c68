#include "cyber/timer/async_probe.h"

#include <atomic>
#include <memory>

#include "cyber/timer/post_or_else.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

constexpr Duration AsyncProbe::kInterval;

void AsyncProbe::Poll(Time now) {
  if (now < next_offer_) {
    return;
  }
  const auto dropped = std::make_shared<std::atomic<bool>>(false);
  PostOrElse(
      host_, [] {}, [dropped] { *dropped = true; });
  next_offer_ = now + kInterval;
  if (!*dropped) {
    refusing_since_ = Time::MAX;
    // Ever more rarely, or the offers themselves could fill a stalled queue.
    next_offer_ += (now - began_) / 8;
  } else if (!IsRefusing()) {
    refusing_since_ = now;
  }
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
