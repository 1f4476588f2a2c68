#include "cyber/tools/cyber_perf/clocks/corridor.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace apollo::cyber::perf {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A search ends when it has the drift to a nanosecond in several hours.
constexpr double kDriftPrecision = 1e-14;

// Returns where a concave function is highest. Of a flat top it finds the
// middle.
template <typename Function>
double PeakOf(Function function, double low, double high) {
  while (high - low > kDriftPrecision) {
    const double left = low + (high - low) / 3;
    const double right = high - (high - low) / 3;
    const double rise = function(right) - function(left);
    low = rise >= 0 ? left : low;
    high = rise <= 0 ? right : high;
  }
  return (low + high) / 2;
}

int64_t Rounded(double ns) {
  constexpr auto kMost = static_cast<double>(kMaxStampNs) / 2;
  return std::llround(std::clamp(ns, -kMost, kMost));
}

}  // namespace

Corridor::Corridor(absl::Span<const OffsetLimit> limits)
    : origin_(limits[limits.size() / 2]) {
  for (const OffsetLimit& limit : limits) {
    const Point next = {
        static_cast<double>(limit.at_ns - origin_.at_ns),
        static_cast<double>(limit.offset_ns - origin_.offset_ns)};
    std::vector<Point>& hull = limit.is_ceiling ? ceilings_ : floors_;
    for (; hull.size() >= 2; hull.pop_back()) {
      const Point& first = hull[hull.size() - 2];
      const Point& last = hull.back();
      const double upturn =
          (last.time - first.time) * (next.offset - first.offset) -
          (last.offset - first.offset) * (next.time - first.time);
      if (limit.is_ceiling ? upturn > 0 : upturn < 0) {
        break;
      }
    }
    hull.push_back(next);
  }
  const auto merit = [this](double drift) {
    return (ceilings_.empty() ? 0 : Highest(drift)) -
           (floors_.empty() ? 0 : Lowest(drift));
  };
  drift_ = PeakOf(merit, -kMaxDrift, kMaxDrift);
}

double Corridor::Highest(double drift) const {
  double highest = kInfinity;
  for (const Point& ceiling : ceilings_) {
    highest = std::min(highest, ceiling.offset - drift * ceiling.time);
  }
  return highest;
}

double Corridor::Lowest(double drift) const {
  double lowest = -kInfinity;
  for (const Point& floor : floors_) {
    lowest = std::max(lowest, floor.offset - drift * floor.time);
  }
  return lowest;
}

OffsetLine Corridor::Middle() const {
  const double offset = floors_.empty() ? Highest(drift_)
                        : ceilings_.empty()
                            ? Lowest(drift_)
                            : (Highest(drift_) + Lowest(drift_)) / 2;
  return {origin_.at_ns, AddShifts(origin_.offset_ns, Rounded(offset)), drift_};
}

int64_t Corridor::Width() const { return Rounded(WidthAt(drift_)); }

double Corridor::FurthestDrift(double extreme, double width) const {
  double inside = drift_;
  double outside = extreme;
  while (std::abs(outside - inside) > kDriftPrecision) {
    const double middle = (inside + outside) / 2;
    (WidthAt(middle) >= width ? inside : outside) = middle;
  }
  return outside;
}

int64_t Corridor::LeewayAt(int64_t stamp_ns) const {
  const auto time = static_cast<double>(stamp_ns - origin_.at_ns);
  const double miss = std::max(-WidthAt(drift_), 0.0);
  const double least = FurthestDrift(-kMaxDrift, -2 * miss);
  const double most = FurthestDrift(kMaxDrift, -2 * miss);
  const double middle = (Highest(drift_) + Lowest(drift_)) / 2 + drift_ * time;
  const auto above = [&](double drift) {
    return Highest(drift) + drift * time - middle;
  };
  const auto below = [&](double drift) {
    return middle - Lowest(drift) - drift * time;
  };
  return Rounded(std::ceil(miss + std::max(above(PeakOf(above, least, most)),
                                           below(PeakOf(below, least, most)))));
}

}  // namespace apollo::cyber::perf
