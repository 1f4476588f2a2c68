#include "cyber/tools/cyber_perf/report/seeking.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/pairing/excerpt_choice.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/time_range.h"

namespace apollo::cyber::perf {

namespace {

int64_t EstimateEvents(const Catalog& catalog) {
  constexpr int64_t kBytesPerLine = 64;
  constexpr int64_t kBytesPerCompactEvent = 6;
  int64_t events = 0;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      events += static_cast<int64_t>(part.size) /
                (part.format == TraceFormat::kText ? kBytesPerLine
                                                   : kBytesPerCompactEvent);
    }
  }
  return events;
}

// A chain may rest on a message of any age, which only following it shows. And
// without causes, a link may be sure only to one who has seen all before it.
bool MayReachBeyondExcerpt(const Chain& chain, int64_t horizon_ns) {
  return chain.unpaired() > 0 || chain.latency().max_ns() > horizon_ns ||
         chain.has_no_reaction() || chain.estimated() ||
         (chain.latency().count() == 0 && !chain.requested().empty());
}

// The case that is nearest to a time may lie anywhere.
bool HasAnswerWithin(TimeSpan span, const Report& report) {
  return absl::c_any_of(report.explanations(), [&](const Explanation& answer) {
    const int64_t end_ns =
        Shifted(answer.at_ns(), std::max<int64_t>(answer.total_ns(), 0));
    return !span.Within({answer.at_ns(), end_ns}).empty();
  });
}

// Returns nothing if the whole trace must be read.
std::optional<absl::StatusOr<Report>> AnalyzeExcerpt(const Catalog& catalog,
                                                     AnalysisOptions options,
                                                     const Analysis& analyze) {
  const int64_t horizon_ns = std::min(options.horizon_ns, kMaxStampNs / 4);
  const int64_t origin_ns = OriginOf(options, catalog);
  const bool is_around_time =
      !options.from && !options.to && options.causes && options.causes->at;
  if (is_around_time) {
    const int64_t at_ns = StampOf(*options.causes->at, origin_ns);
    options.from = {Shifted(at_ns, -horizon_ns), /*relative=*/false};
    options.to = {Shifted(at_ns, horizon_ns), /*relative=*/false};
  }
  const TimeSpan range = RangeOf(options, origin_ns);
  const std::optional<Excerpt> excerpt =
      ChooseExcerpt(catalog, range, horizon_ns);
  if (!excerpt) {
    return std::nullopt;
  }
  if (is_around_time) {
    // A case that is under way at that time may have begun long before.
    options.causes->range = excerpt->span;
  }
  absl::StatusOr<Report> report = analyze(options, &*excerpt);
  const bool is_enough =
      report.ok() && (!is_around_time || HasAnswerWithin(range, *report)) &&
      absl::c_none_of(report->chains(), [&](const Chain& chain) {
        return MayReachBeyondExcerpt(chain, horizon_ns);
      });
  if (!is_enough && options.observer == nullptr) {
    return std::nullopt;
  }
  if (report.ok()) {
    const TimeSpan read = excerpt->span.Within(
        {origin_ns, std::max(origin_ns, SpanOfEvents(catalog).end_ns)});
    report->mutable_excerpt()->set_begin_ns(read.begin_ns);
    report->mutable_excerpt()->set_end_ns(read.end_ns);
    if (report->completeness().complete()) {
      report->mutable_completeness()->set_text(
          "What was read of the trace shows no gap.");
    }
  }
  return report;
}

}  // namespace

absl::StatusOr<Report> AnalyzeWithSeeking(const Catalog& catalog,
                                          AnalysisOptions options,
                                          const Analysis& analyze) {
  if (options.events_worth_seeking &&
      EstimateEvents(catalog) >= *options.events_worth_seeking) {
    if (auto report = AnalyzeExcerpt(catalog, options, analyze)) {
      return *std::move(report);
    }
    if (options.causes) {
      options.causes->would_at_seek = !options.from && !options.to;
    }
  }
  return analyze(options, /*excerpt=*/nullptr);
}

std::string DescribeExcerpt(const Report& report) {
  return absl::StrCat("The trace was read from ",
                      RelativeTime(report, report.excerpt().begin_ns()), " to ",
                      RelativeTime(report, report.excerpt().end_ns()),
                      ", and sampled elsewhere; --full-pass reads all of it.");
}

}  // namespace apollo::cyber::perf
