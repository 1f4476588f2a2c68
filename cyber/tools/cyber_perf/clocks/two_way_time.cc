#include "cyber/tools/cyber_perf/clocks/two_way_time.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iterator>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

using Piece = OffsetFit::Piece;

// A way has paused if it is silent for longer than both of these.
constexpr int64_t kShortestPauseNs = 2'000'000'000;
constexpr int64_t kPeriodsPerPause = 4;

int64_t MiddleOf(TimeSpan span) { return span.begin_ns + span.length_ns() / 2; }

int64_t MedianPeriodOf(const std::vector<int64_t>& stamps) {
  std::vector<int64_t> periods;
  for (size_t i = 1; i < stamps.size(); ++i) {
    periods.push_back(stamps[i] - stamps[i - 1]);
  }
  if (periods.empty()) {
    return 0;
  }
  const auto median =
      periods.begin() + static_cast<ptrdiff_t>(periods.size() / 2);
  absl::c_nth_element(periods, median);
  return *median;
}

// Returns the spans in which the messages of one way keep coming.
std::vector<TimeSpan> BusySpans(const std::vector<int64_t>& stamps,
                                absl::Span<const TimeSpan> looks) {
  const int64_t period_ns = MedianPeriodOf(stamps);
  const auto is_pause = [&](TimeSpan silence) {
    const auto lies_within = [silence](TimeSpan look) {
      return silence.Contains(look.begin_ns) && silence.Contains(look.end_ns);
    };
    return silence.length_ns() > kShortestPauseNs &&
           silence.length_ns() / kPeriodsPerPause > period_ns &&
           (looks.empty() || absl::c_any_of(looks, lies_within));
  };
  std::vector<TimeSpan> spans;
  for (const int64_t stamp_ns : stamps) {
    if (spans.empty() || is_pause({spans.back().end_ns, stamp_ns})) {
      spans.push_back({stamp_ns, stamp_ns});
    }
    spans.back().end_ns = stamp_ns;
  }
  return spans;
}

// Returns the time within `spans` that is nearest to `stamp_ns`.
int64_t NearestIn(absl::Span<const TimeSpan> spans, int64_t stamp_ns) {
  const auto* next = absl::c_partition_point(
      spans, [stamp_ns](TimeSpan span) { return span.end_ns < stamp_ns; });
  const bool is_previous_nearer =
      next == spans.end() ||
      (next != spans.begin() &&
       stamp_ns - std::prev(next)->end_ns < next->begin_ns - stamp_ns);
  return is_previous_nearer ? std::prev(next)->end_ns
                            : std::max(next->begin_ns, stamp_ns);
}

int64_t ErrorAt(const Piece& piece, int64_t stamp_ns) {
  const auto& [span, at_begin_ns, at_end_ns] = piece.error;
  return at_begin_ns + Prorated(at_end_ns - at_begin_ns,
                                stamp_ns - span.begin_ns, span.length_ns());
}

// Since `known_ns`, the true offset and the estimate may have gone apart.
int64_t ErrorAwayFrom(int64_t known_ns, int64_t stamp_ns,
                      const OffsetFit& fit) {
  const int64_t of_truth_ns = std::llround(
      kMaxDrift * static_cast<double>(std::abs(stamp_ns - known_ns)));
  const int64_t of_estimate_ns =
      std::abs(AddShifts(fit.OffsetAt(stamp_ns), -fit.OffsetAt(known_ns)));
  return AddShifts(ErrorAt(fit.PieceAt(known_ns), known_ns),
                   AddShifts(of_truth_ns, of_estimate_ns));
}

// `span` must lie within `piece`, and have no cut within it.
ErrorBound BoundOver(TimeSpan span, const Piece& piece, const OffsetFit& fit,
                     absl::Span<const TimeSpan> two_way) {
  if (two_way.empty()) {
    return {span, ErrorBound::kNone, ErrorBound::kNone};
  }
  const int64_t known_ns = NearestIn(two_way, MiddleOf(span));
  const auto error_at = [&](int64_t stamp_ns) {
    const int64_t even_ns = ErrorAt(piece, stamp_ns);
    return known_ns == MiddleOf(span)
               ? even_ns
               : std::max(even_ns, ErrorAwayFrom(known_ns, stamp_ns, fit));
  };
  return {span, error_at(span.begin_ns), error_at(span.end_ns)};
}

// Returns the times at which a bound begins or ceases to grow, in their order.
std::vector<int64_t> CutsOf(absl::Span<const TimeSpan> two_way) {
  std::vector<int64_t> cuts;
  for (const TimeSpan span : two_way) {
    if (!cuts.empty()) {
      cuts.push_back(MiddleOf({cuts.back(), span.begin_ns}));
    }
    cuts.insert(cuts.end(), {span.begin_ns, span.end_ns});
  }
  return cuts;
}

}  // namespace

std::vector<TimeSpan> TwoWaySpans(absl::Span<const OffsetLimit> limits,
                                  absl::Span<const TimeSpan> looks) {
  std::vector<int64_t> ceilings;
  std::vector<int64_t> floors;
  for (const OffsetLimit& limit : limits) {
    (limit.is_ceiling ? ceilings : floors).push_back(limit.at_ns);
  }
  const std::vector<TimeSpan> outward = BusySpans(ceilings, looks);
  const std::vector<TimeSpan> inward = BusySpans(floors, looks);
  std::vector<TimeSpan> spans;
  for (auto out = outward.begin(), in = inward.begin();
       out != outward.end() && in != inward.end();
       ++(out->end_ns < in->end_ns ? out : in)) {
    if (const TimeSpan both = out->Within(*in); !both.empty()) {
      spans.push_back(both);
    }
  }
  return spans;
}

std::vector<Piece> AllowForUnseenDrift(const OffsetFit& fit,
                                       absl::Span<const TimeSpan> two_way) {
  const std::vector<int64_t> cuts = CutsOf(two_way);
  std::vector<Piece> pieces;
  for (const Piece& piece : fit.pieces) {
    TimeSpan rest = piece.error.span;
    for (auto cut = absl::c_upper_bound(cuts, rest.begin_ns);
         cut != cuts.end() && *cut < rest.end_ns; ++cut) {
      pieces.push_back(
          {piece.line, BoundOver({rest.begin_ns, *cut}, piece, fit, two_way)});
      rest.begin_ns = *cut;
    }
    pieces.push_back({piece.line, BoundOver(rest, piece, fit, two_way)});
  }
  return pieces;
}

}  // namespace apollo::cyber::perf
