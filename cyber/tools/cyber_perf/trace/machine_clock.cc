#include "cyber/tools/cyber_perf/trace/machine_clock.h"

#include <algorithm>
#include <iterator>

namespace apollo::cyber::perf {

namespace {

using Lineage = std::vector<const MachineClock*>;

// Returns the clock, its parent and so on, up to its reference.
Lineage LineageOf(const MachineClock* clock) {
  Lineage lineage;
  for (; clock != nullptr; clock = clock->parent.get()) {
    lineage.push_back(clock);
  }
  return lineage;
}

// Of a time outside all bounds, the nearest that has one speaks.
int64_t LargestError(const std::vector<ErrorBound>& errors, TimeSpan span) {
  int64_t largest_ns = 0;
  for (const ErrorBound& error : errors) {
    const TimeSpan& own = error.span;
    if ((span.end_ns < own.begin_ns && &error != &errors.front()) ||
        (span.begin_ns > own.end_ns && &error != &errors.back())) {
      continue;
    }
    for (const int64_t at_ns : {span.begin_ns, span.end_ns}) {
      const int64_t growth_ns = Prorated(
          error.at_end_ns - error.at_begin_ns,
          std::min(std::max(at_ns, own.begin_ns), own.end_ns) - own.begin_ns,
          own.length_ns());
      largest_ns = std::max(largest_ns, error.at_begin_ns + growth_ns);
    }
  }
  return largest_ns;
}

}  // namespace

int64_t MachineClock::Corrected(int64_t stamp_ns) const {
  if (offsets.empty()) {
    return stamp_ns;
  }
  const auto next = std::partition_point(
      offsets.begin() + 1, offsets.end(),
      [stamp_ns](const OffsetLine& line) { return line.since_ns <= stamp_ns; });
  return Shifted(stamp_ns, -std::prev(next)->At(stamp_ns));
}

ClockRelation Relate(const MachineClock& first, const MachineClock& second,
                     TimeSpan span) {
  Lineage way = LineageOf(&first);
  Lineage other = LineageOf(&second);
  if (way.back() != other.back()) {
    return {ClockTie::kUnknown, std::nullopt};
  }
  // What the two have in common moves both alike.
  while (!way.empty() && !other.empty() && way.back() == other.back()) {
    way.pop_back();
    other.pop_back();
  }
  way.insert(way.end(), other.begin(), other.end());

  ClockTie tie = ClockTie::kGiven;
  int64_t sum_ns = 0;
  for (const MachineClock* clock : way) {
    tie = std::max(tie, clock->tie);
    sum_ns = AddShifts(sum_ns, LargestError(clock->errors, span));
  }
  const bool is_bounded =
      tie < ClockTie::kUnknown && sum_ns < ErrorBound::kNone;
  return {tie, is_bounded ? std::optional(sum_ns) : std::nullopt};
}

}  // namespace apollo::cyber::perf
