#ifndef CYBER_TIMER_ASYNC_PROBE_H_
#define CYBER_TIMER_ASYNC_PROBE_H_

#include "cyber/time/time.h"
#include "cyber/timer/timer_host.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

// Detects, during one wait, whether Async has shut down. A fork of Cyber RT
// then never resumes a suspended callback, and notifies nobody. The only sign
// is that Async drops new jobs, which it also does while its queue is full.
class AsyncProbe {
 public:
  // Call Poll() at least this often.
  static constexpr Duration kInterval = Duration::FromMilliseconds(50);

  AsyncProbe(TimerHost* host, Time now) : host_(host), began_(now) {}

  // Posts an empty job if one is due, and notes whether Async drops it. The
  // caller must hold no lock.
  void Poll(Time now);

  bool IsDroppingJobs() const { return dropping_since_ != Time::MAX; }
  // Returns whether Async has dropped jobs for longer than a full queue
  // explains.
  bool SeemsShutDown(Time now) const {
    return now - dropping_since_ >= Duration::FromSeconds(2);
  }

 private:
  TimerHost* const host_;
  const Time began_;
  Time next_probe_ = began_ + kInterval;
  Time dropping_since_ = Time::MAX;
};

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_ASYNC_PROBE_H_
