#include "cyber/tools/cyber_perf/clocks/offset_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <utility>

namespace apollo::cyber::perf {

namespace {

using Limits = absl::Span<const OffsetLimit>;

// A window is a time that is too short for the drift to change much, yet has
// enough messages each way for some to be fast.
constexpr int kLimitsPerWindow = 12;
constexpr int64_t kShortestWindowNs = 500'000'000;

// A pause of this length, and of many usual pauses, lies between two stretches.
constexpr int64_t kShortestGapNs = 1'000'000'000;
constexpr int64_t kPausesPerGap = 16;

// A line may have less room than its windows have, by this much and by this
// part of the round trip.
constexpr int64_t kToleranceNs = 20'000;
constexpr int64_t kRoundTripsPerTolerance = 16;

// What changes faster than this is a step, and no correction can follow it.
constexpr double kSteepestJoint = 0.1;

int64_t Quantile(std::vector<int64_t> values, size_t part, size_t whole) {
  const auto nth =
      values.begin() + static_cast<ptrdiff_t>(values.size() * part / whole);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

int64_t ShortestGapIn(Limits limits) {
  std::vector<int64_t> pauses;
  for (size_t i = 1; i < limits.size(); ++i) {
    pauses.push_back(limits[i].at_ns - limits[i - 1].at_ns);
  }
  const int64_t usual_ns =
      std::min(Quantile(std::move(pauses), 3, 4), kMaxStampNs / kPausesPerGap);
  return std::max(kShortestGapNs, kPausesPerGap * usual_ns);
}

Limits Joined(Limits first, Limits last) {
  return {first.data(), static_cast<size_t>(last.end() - first.begin())};
}

// What is left over at a gap, or at the end, joins the window before it.
std::vector<Limits> WindowsOf(Limits limits, int64_t gap_ns) {
  std::vector<Limits> windows;
  size_t begin = 0;
  int ceilings = 0;
  for (size_t end = 1; end <= limits.size(); ++end) {
    const Limits open = limits.subspan(begin, end - begin);
    ceilings += open.back().is_ceiling ? 1 : 0;
    const int floors = static_cast<int>(open.size()) - ceilings;
    const bool is_last = end == limits.size();
    const bool is_at_gap =
        is_last || limits[end].at_ns - open.back().at_ns >= gap_ns;
    const bool is_full = std::min(ceilings, floors) >= kLimitsPerWindow &&
                         (is_at_gap || open.back().at_ns - open.front().at_ns >=
                                           kShortestWindowNs);
    if (is_full || (is_last && windows.empty())) {
      windows.push_back(open);
    } else if (is_last ||
               (is_at_gap && !windows.empty() &&
                open.front().at_ns - windows.back().back().at_ns < gap_ns)) {
      windows.back() = Joined(windows.back(), open);
    } else {
      continue;
    }
    begin = end;
    ceilings = 0;
  }
  return windows;
}

// Successive windows that one line fits.
struct Segment {
  Corridor corridor;
  OffsetLine line;
  // From its first limit to its last.
  TimeSpan extent;
  // From the middle of its first window to the middle of its last.
  TimeSpan core;
  // The room that the line lacks may be a bend of the true offset.
  int64_t bend_ns;
};

class Fitter {
 public:
  Fitter(Limits limits, TimeSpan life)
      : gap_ns_(ShortestGapIn(limits)), life_(life) {
    life_.Cover({limits.front().at_ns, limits.back().at_ns});
    const std::vector<Limits> windows = WindowsOf(limits, gap_ns_);
    std::vector<int64_t> widths;
    widths.reserve(windows.size());
    for (const Limits window : windows) {
      widths.push_back(Corridor(window).Width());
    }
    // Bends narrow a few windows. Queues and slow channels widen many.
    fit_.round_trip_ns = Quantile(widths, 1, 16);
    // By chance alone, a line has less room than its windows, as it meets more
    // messages. That is about as much as the windows differ from one another.
    const int64_t chance_ns = std::min(
        Quantile(widths, 1, 4) - fit_.round_trip_ns, fit_.round_trip_ns / 4);
    tolerance_ns_ = std::max({kToleranceNs, chance_ns,
                              fit_.round_trip_ns / kRoundTripsPerTolerance});
    AddSegments(windows, widths);
  }

  OffsetFit Fit() && {
    const Segment& first = segments_.front();
    const Segment& last = segments_.back();
    AddPiece(first, {life_.begin_ns, first.extent.begin_ns});
    for (const Segment& segment : segments_) {
      AddPiece(
          segment,
          {&segment == &first ? first.extent.begin_ns : segment.core.begin_ns,
           &segment == &last ? last.extent.end_ns : segment.core.end_ns});
      if (&segment != &last) {
        AddJoint(segment, *std::next(&segment));
      }
    }
    AddPiece(last, {last.extent.end_ns, life_.end_ns});
    if (has_step_) {
      const OffsetLine& line = segments_[segments_.size() / 2].line;
      fit_.pieces = {{{line.since_ns, line.offset_ns},
                      {life_, ErrorBound::kNone, ErrorBound::kNone}}};
    }
    return std::move(fit_);
  }

 private:
  // A line is kept while it fits, even through a time when one way is slow.
  void AddSegments(absl::Span<const Limits> windows,
                   absl::Span<const int64_t> widths) {
    const Limits all = Joined(windows.front(), windows.back());
    Corridor corridor(all);
    const int64_t bend_ns =
        std::max<int64_t>(fit_.round_trip_ns - corridor.Width(), 0);
    // A window with unusually fast messages narrows the line without any bend.
    const int64_t lack_ns =
        std::min(bend_ns, *std::min_element(widths.begin(), widths.end()) -
                              corridor.Width());
    if (const size_t half = windows.size() / 2;
        half > 0 && (lack_ns > tolerance_ns_ || corridor.Width() < 0)) {
      AddSegments(windows.first(half), widths.first(half));
      AddSegments(windows.subspan(half), widths.subspan(half));
      return;
    }
    const auto middle_of = [](Limits window) {
      return window[window.size() / 2].at_ns;
    };
    const OffsetLine line = corridor.Middle();
    segments_.push_back(
        {std::move(corridor),
         line,
         {all.front().at_ns, all.back().at_ns},
         {middle_of(windows.front()), middle_of(windows.back())},
         bend_ns});
  }

  int64_t ErrorAt(const Segment& segment, int64_t stamp_ns) const {
    return segment.corridor.Width() < -tolerance_ns_
               ? ErrorBound::kNone
               : AddShifts(segment.corridor.LeewayAt(stamp_ns),
                           segment.bend_ns);
  }

  void AddPiece(const Segment& segment, TimeSpan span) {
    fit_.pieces.push_back(
        {{span.begin_ns, segment.line.At(span.begin_ns), segment.line.drift},
         {span, ErrorAt(segment, span.begin_ns),
          ErrorAt(segment, span.end_ns)}});
  }

  void AddJoint(const Segment& left, const Segment& right) {
    const TimeSpan span = {left.core.end_ns, right.core.begin_ns};
    const int64_t offset_ns = left.line.At(span.begin_ns);
    const double drift =
        static_cast<double>(right.line.At(span.end_ns) - offset_ns) /
        static_cast<double>(std::max<int64_t>(span.length_ns(), 1));
    has_step_ |= std::abs(drift) > kSteepestJoint;

    // The true offset leaves one line for the other somewhere. If the two cross
    // on the way, it strays from the joint by less than their lesser distance.
    const auto distance_at = [&](int64_t stamp_ns) {
      return AddShifts(right.line.At(stamp_ns), -left.line.At(stamp_ns));
    };
    const int64_t early_ns = distance_at(span.begin_ns);
    const int64_t late_ns = distance_at(span.end_ns);
    const int64_t detour_ns =
        (early_ns < 0) != (late_ns < 0)
            ? std::min(std::abs(early_ns), std::abs(late_ns))
            : std::max(std::abs(early_ns), std::abs(late_ns));
    const int64_t error_ns = AddShifts(
        detour_ns,
        std::max({ErrorAt(left, span.begin_ns), ErrorAt(right, span.end_ns)}));
    fit_.pieces.push_back(
        {{span.begin_ns, offset_ns, drift}, {span, error_ns, error_ns}});

    const TimeSpan between = {left.extent.end_ns, right.extent.begin_ns};
    if (detour_ns > tolerance_ns_ && between.length_ns() >= gap_ns_) {
      fit_.unclear.push_back(between);
    }
  }

  const int64_t gap_ns_;
  TimeSpan life_;
  int64_t tolerance_ns_ = 0;
  std::vector<Segment> segments_;
  bool has_step_ = false;
  OffsetFit fit_;
};

}  // namespace

const OffsetFit::Piece& OffsetFit::PieceAt(int64_t stamp_ns) const {
  const auto next = std::partition_point(
      pieces.begin() + 1, pieces.end(), [stamp_ns](const Piece& piece) {
        return piece.line.since_ns <= stamp_ns;
      });
  return *std::prev(next);
}

OffsetFit FitBothWays(Limits limits, TimeSpan life) {
  return Fitter(limits, life).Fit();
}

}  // namespace apollo::cyber::perf
