#ifndef CYBER_EVENT_CLOCK_TICK_CONVERTER_H_
#define CYBER_EVENT_CLOCK_TICK_CONVERTER_H_

#include <cstdint>

#include "cyber/event/clock/tick_clock.h"

namespace apollo {
namespace cyber {
namespace event {

// Wall time as a straight line through one point.
struct TickLine {
  uint64_t ticks;
  uint64_t wall_ns;
  double ns_per_tick;

  // `at` is no earlier than `ticks`.
  uint64_t WallNs(uint64_t at) const {
    const auto elapsed = static_cast<double>(static_cast<int64_t>(at - ticks));
    return wall_ns + static_cast<int64_t>(elapsed * ns_per_tick);
  }
};

// The time between two samples of the clocks.
struct Segment {
  TickLine line;    // Starts where the segment does.
  TickLine next;    // Starts where it ends, with the long-run rate.
  int64_t step_ns;  // How far the wall clock was stepped, or 0.
};

// Joins clock samples into a continuous, rising curve from ticks to wall time,
// which therefore follows NTP's slewing. The curve jumps only where the wall
// clock was stepped, and does so at the end of that segment.
class TickConverter {
 public:
  // Smaller steps cannot be told from noise, and are spread over a segment.
  static constexpr int64_t kMinStepNs = 100000;

  // The two samples give the first estimate of the rate; time starts at the
  // second.
  TickConverter(const ClockSample& earlier, const ClockSample& start);

  // From the newest sample on.
  const TickLine& line() const { return line_; }

  Segment Advance(const ClockSample& sample);

 private:
  void UpdateRate(const ClockSample& sample);

  TickLine line_;
  ClockSample last_;
  ClockSample rate_origin_;
  uint64_t rate_span_ns_ = 0;  // Over how long the rate was measured.
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_CLOCK_TICK_CONVERTER_H_
