#ifndef CYBER_EVENT_CLOCK_TICK_CONVERTER_H_
#define CYBER_EVENT_CLOCK_TICK_CONVERTER_H_

#include <cstdint>

#include "cyber/event/clock/tick_clock.h"

namespace apollo {
namespace cyber {
namespace event {

// A linear mapping from ticks to wall time, given by one point and a slope.
struct TickMapping {
  uint64_t ticks;
  uint64_t wall_ns;
  double ns_per_tick;

  // Converts the tick count `at`, which must not be less than `ticks`.
  uint64_t WallNs(uint64_t at) const {
    // The casts go through int64_t because x86 converts only signed integers to
    // and from double in one instruction.
    const auto elapsed = static_cast<double>(static_cast<int64_t>(at - ticks));
    return wall_ns + static_cast<int64_t>(elapsed * ns_per_tick);
  }
};

// The time between two consecutive samples of the clocks.
struct Segment {
  // Returns the wall time at the end of the segment, before any step.
  uint64_t end_ns() const { return after.wall_ns - step_ns; }

  // Interpolates between the two samples, starting at the first.
  TickMapping during;
  // Extrapolates from the second sample, at the counter's long-run rate.
  TickMapping after;
  // How far the wall clock was stepped between the samples, or 0.
  int64_t step_ns;
};

// Converts ticks to wall time by interpolating between clock samples, so the
// result follows NTP's slewing. The converted time is continuous and never
// decreases, unless the wall clock is stepped. It then jumps at the end of the
// segment in which the step happened. Not thread-safe.
class TickConverter {
 public:
  // A smaller step cannot be told from noise, and is spread over its segment.
  static constexpr int64_t kMinStepNs = 100000;

  // The first segment begins at `start`. The `earlier` sample serves only for a
  // first estimate of the counter's rate.
  TickConverter(const ClockSample& earlier, const ClockSample& start);

  // Returns the mapping for ticks after the newest sample.
  const TickMapping& mapping() const { return mapping_; }

  // Returns the segment from the previous sample to this one.
  Segment Advance(const ClockSample& sample);

 private:
  void UpdateRate(const ClockSample& sample);

  TickMapping mapping_;
  ClockSample last_;
  // The counter's rate is being measured from this sample on.
  ClockSample rate_origin_;
  // The rate in `mapping_` was measured over this long. Only a longer
  // measurement, or one over a full window, replaces it.
  uint64_t rate_span_ns_ = 0;
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_CLOCK_TICK_CONVERTER_H_
