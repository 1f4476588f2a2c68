#include "cyber/event/clock/tick_converter.h"

#include <algorithm>
#include <cstdlib>

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr uint64_t kRateWindowNs = 1000000000;

int64_t WallOffset(const ClockSample& sample) {
  return static_cast<int64_t>(sample.wall_ns - sample.monotonic_ns);
}

}  // namespace

constexpr int64_t TickConverter::kMinStepNs;

TickConverter::TickConverter(const ClockSample& earlier,
                             const ClockSample& start)
    : mapping_{start.ticks, start.wall_ns, 1.0},
      last_(start),
      rate_origin_(earlier) {
  UpdateRate(start);
}

Segment TickConverter::Advance(const ClockSample& sample) {
  // NTP slews both clocks alike, so only a step changes the offset between
  // them.
  int64_t step_ns = WallOffset(sample) - WallOffset(last_);
  if (std::abs(step_ns) < kMinStepNs) {
    step_ns = 0;
  }
  const uint64_t end_ns = std::max(sample.wall_ns - step_ns, mapping_.wall_ns);

  // The counter may not have advanced: it can stand still between close
  // samples, or restart after a suspend. Every tick then maps to `end_ns`.
  TickMapping during = {sample.ticks, end_ns, 0.0};
  if (sample.ticks > mapping_.ticks) {
    during = mapping_;
    during.ns_per_tick = static_cast<double>(end_ns - mapping_.wall_ns) /
                         static_cast<double>(sample.ticks - mapping_.ticks);
  }

  if (step_ns != 0 || sample.ticks < last_.ticks) {
    // The machine may have been suspended, which spoils the measurement.
    rate_origin_ = sample;
  }
  UpdateRate(sample);
  mapping_.ticks = sample.ticks;
  mapping_.wall_ns = end_ns + step_ns;
  last_ = sample;
  return {during, mapping_, step_ns};
}

void TickConverter::UpdateRate(const ClockSample& sample) {
  const uint64_t span_ns = sample.monotonic_ns - rate_origin_.monotonic_ns;
  if (sample.ticks <= rate_origin_.ticks || span_ns <= rate_span_ns_) {
    return;
  }
  mapping_.ns_per_tick = static_cast<double>(span_ns) /
                         static_cast<double>(sample.ticks - rate_origin_.ticks);
  rate_span_ns_ = std::min(span_ns, kRateWindowNs);
  if (span_ns > kRateWindowNs) {
    rate_origin_ = sample;
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
