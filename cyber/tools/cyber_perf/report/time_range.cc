#include "cyber/tools/cyber_perf/report/time_range.h"

#include <algorithm>

#include "cyber/tools/cyber_perf/trace/clock_alignment.h"

namespace apollo::cyber::perf {

namespace {

// Returns the time from the earliest opening stamp, or else the earliest event,
// to the last event. It is {0, 0} if no file has a stamp.
TimeSpan SpanOfFiles(const Catalog& catalog, bool from_opening) {
  TimeSpan span;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      if (part.has_stamps) {
        const TimeSpan whole = SpanOnTimeline(part);
        span.Cover({from_opening
                        ? whole.begin_ns
                        : EarlyStampOnTimeline(part, part.first_event_ns),
                    whole.end_ns});
      }
    }
  }
  return {std::min(span.begin_ns, span.end_ns), span.end_ns};
}

}  // namespace

TimeSpan SpanOfEvents(const Catalog& catalog) {
  return SpanOfFiles(catalog, /*from_opening=*/false);
}

int64_t OriginOf(const AnalysisOptions& options, const Catalog& catalog) {
  return options.origin_ns.value_or(
      SpanOfFiles(catalog, /*from_opening=*/true).begin_ns);
}

int64_t StampOf(const TimeBound& bound, int64_t origin_ns) {
  return Shifted(bound.relative ? origin_ns : 0,
                 std::clamp(bound.ns, -kMaxStampNs, kMaxStampNs));
}

TimeSpan RangeOf(const AnalysisOptions& options, int64_t origin_ns) {
  return {options.from ? StampOf(*options.from, origin_ns) : 0,
          options.to ? StampOf(*options.to, origin_ns) : kMaxStampNs};
}

}  // namespace apollo::cyber::perf
