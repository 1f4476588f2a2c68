#ifndef CYBER_TIMER_ASYNC_PROBE_H_
#define CYBER_TIMER_ASYNC_PROBE_H_

#include "cyber/time/time.h"
#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Finds out, during one wait, whether Async has shut down: a fork then never
// resumes a suspended callback, and tells nobody. The one sign is that new work
// is dropped, which a full queue does too, for a while.
class AsyncProbe {
 public:
  // Poll() at least this often.
  static constexpr Duration kInterval = Duration::FromMilliseconds(50);

  AsyncProbe(TimerHost* host, Time now) : host_(host), began_(now) {}

  // Offers Async an empty job now and then. Must be called with no lock held.
  void Poll(Time now);

  bool IsRefusing() const { return refusing_since_ != Time::MAX; }
  // Longer than a full queue can explain.
  bool HasLongRefused(Time now) const {
    return now - refusing_since_ >= Duration::FromSeconds(2);
  }

 private:
  TimerHost* const host_;
  const Time began_;
  Time next_offer_ = began_ + kInterval;
  Time refusing_since_ = Time::MAX;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_ASYNC_PROBE_H_
