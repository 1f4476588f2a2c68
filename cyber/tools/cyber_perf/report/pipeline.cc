#include "cyber/tools/cyber_perf/report/pipeline.h"

#include <algorithm>
#include <utility>

#include "cyber/tools/cyber_perf/figures/chain_suggestions.h"
#include "cyber/tools/cyber_perf/report/figure_fields.h"
#include "cyber/tools/cyber_perf/report/findings.h"
#include "cyber/tools/cyber_perf/report/inventory.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// Returns the time from the first file's opening to the last event.
TimeSpan SpanOfFiles(const Catalog& catalog) {
  TimeSpan span;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      if (part.has_stamps) {
        span.Cover(SpanOnTimeline(part));
      }
    }
  }
  return span;
}

int64_t OriginOf(const Catalog& catalog) {
  const TimeSpan files = SpanOfFiles(catalog);
  return files.empty() ? 0 : files.begin_ns;
}

TimeSpan RangeOf(const AnalysisOptions& options, int64_t origin_ns) {
  const auto resolve = [&](const TimeBound& bound) {
    return Shifted(bound.relative ? origin_ns : 0,
                   std::clamp(bound.ns, -kMaxStampNs, kMaxStampNs));
  };
  return {options.from ? resolve(*options.from) : 0,
          options.to ? resolve(*options.to) : kMaxStampNs};
}

// Series begin at the first event, which may be long after a file was opened.
TimeGrid GridOf(const Catalog& catalog, TimeSpan range) {
  TimeSpan events = SpanOfFiles(catalog);
  events.begin_ns = events.end_ns;
  for (const TraceProcess& process : catalog.processes()) {
    for (const TraceFile& part : process.parts) {
      if (part.has_stamps) {
        events.begin_ns = std::min(events.begin_ns,
                                   Shifted(part.first_event_ns, part.shift_ns));
      }
    }
  }
  return TimeGrid::Covering(events.Within(range));
}

FactSinks SinksOf(Figures* figures, Observer* observer) {
  return observer == nullptr ? FactSinks{{figures}}
                             : FactSinks{{figures, observer}};
}

}  // namespace

Pipeline::Pipeline(const Catalog& catalog,
                   std::vector<TimelineStep> clock_steps, Growth growth,
                   const AnalysisOptions& options)
    : catalog_(catalog),
      clock_steps_(std::move(clock_steps)),
      growth_(growth),
      origin_ns_(OriginOf(catalog)),
      range_(RangeOf(options, origin_ns_)),
      events_(range_),
      context_(options.horizon_ns),
      scope_{range_, options.detailed ? GridOf(catalog, range_) : TimeGrid(),
             context_, events_},
      pairer_(context_, options, SinksOf(&figures_, options.observer)) {
  UpdateProcesses();
  if (options.observer != nullptr) {
    options.observer->Begin(Outline(), range_);
  }
}

Report Pipeline::Outline() const {
  Report report;
  report.set_origin_ns(origin_ns_);
  AddOutline(catalog_, clock_steps_, range_, &report);
  return report;
}

Report Pipeline::TakeReport(const Merger& merger,
                            std::optional<TimeSpan> window) {
  Report report = Outline();
  report.set_events(events_.count());
  if (const TimeSpan span = window.value_or(events_.OfAll()); !span.empty()) {
    report.set_begin_ns(span.begin_ns);
    report.set_end_ns(span.end_ns);
  }

  Warnings warnings(context_);
  warnings.OfCatalog(catalog_);
  for (const TraceProcess& process : catalog_.processes()) {
    for (const TraceFile& part : process.parts) {
      const FileTally tally = merger.TallyOf(part);
      AddFile(process, part, tally, &report);
      warnings.OfFile(part, tally);
    }
  }
  warnings.OfClockSteps(report);
  if (pairer_.has_unnamed()) {
    warnings.OfUnnamedEvents();
  }
  AddFigures(window, &report, &warnings);

  const std::vector<StallNote> stalls = DescribeStalls(report);
  for (const StallNote& stall : stalls) {
    warnings.OfStall(stall);
  }
  warnings.WriteTo(&report);
  AddFindings(stalls, &report);

  figures_.Reset();
  events_.ResetCount();
  return report;
}

void Pipeline::AddFigures(std::optional<TimeSpan> window, Report* report,
                          Warnings* warnings) {
  for (const fact::Unfinished& unfinished : pairer_.Unfinished()) {
    figures_.Add(unfinished);
  }
  FigureFields fields(scope_, report);
  for (const ChannelFigures* channel : figures_.ChannelsByName()) {
    warnings->OfChannel(fields.AddChannel(*channel), *channel);
  }
  for (const TaskGroup* group : figures_.tasks().GroupsByName()) {
    if (group->is_shown) {
      warnings->OfTask(fields.AddTask(*group));
    }
  }
  fields.AddProcessors(figures_.tasks(), window);
  for (const ChainFigures& figures : figures_.chains()) {
    const Chain& chain = fields.AddChain(figures);
    // The first hop is a delivery, and has no inputs.
    for (int i = 1; i < chain.hops_size(); ++i) {
      warnings->OfHop(chain.hops(i), figures.hops()[i]);
    }
  }
  for (const std::vector<std::string>& channels :
       SuggestChains(pairer_.Edges())) {
    fields.AddSuggestedChain(channels);
  }
}

}  // namespace apollo::cyber::perf
