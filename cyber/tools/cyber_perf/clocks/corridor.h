#ifndef CYBER_TOOLS_CYBER_PERF_CLOCKS_CORRIDOR_H_
#define CYBER_TOOLS_CYBER_PERF_CLOCKS_CORRIDOR_H_

// No message arrives before it is sent. So each message that a machine receives
// puts a ceiling on how far its clock is ahead of the sender's, and each that
// it sends puts a floor under that. The true offset runs between the two.

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/trace/machine_clock.h"

namespace apollo::cyber::perf {

// Two crystals, of which one is being slewed, differ by less than this.
constexpr double kMaxDrift = 1e-3;

struct OffsetLimit {
  // This is on the clock whose offset is sought.
  int64_t at_ns;
  int64_t offset_ns;
  bool is_ceiling;
};

// The straight lines that pass above some floors and below some ceilings, with
// a drift of at most kMaxDrift.
class Corridor {
 public:
  // `limits` must be in the order of time, and not empty.
  explicit Corridor(absl::Span<const OffsetLimit> limits);

  // Returns the line that keeps furthest from both sides. If there is only one
  // side, it returns the line that runs closest along that.
  OffsetLine Middle() const;

  // These need both sides.

  // Returns the room around Middle(), which is negative if no line passes.
  int64_t Width() const;
  // Returns how far from Middle() a line can be at some time. If none passes,
  // it speaks of the lines that miss by no more than twice as much as that one.
  int64_t LeewayAt(int64_t stamp_ns) const;

 private:
  // These count from `origin_`, so that a double holds them.
  struct Point {
    double time;
    double offset;
  };

  // These return the offset at time 0 of the highest and of the lowest line
  // that has some drift.
  double Highest(double drift) const;
  double Lowest(double drift) const;
  double WidthAt(double drift) const { return Highest(drift) - Lowest(drift); }
  // Returns the drift nearest to `extreme` that has at least the given width.
  double FurthestDrift(double extreme, double width) const;

  OffsetLimit origin_;
  // Only the points of their convex hulls can touch a line.
  std::vector<Point> ceilings_;
  std::vector<Point> floors_;
  double drift_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_CLOCKS_CORRIDOR_H_
