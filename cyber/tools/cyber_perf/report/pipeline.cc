#include "cyber/tools/cyber_perf/report/pipeline.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/report/completeness.h"
#include "cyber/tools/cyber_perf/report/figure_fields.h"
#include "cyber/tools/cyber_perf/report/findings.h"
#include "cyber/tools/cyber_perf/report/inventory.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/warnings.h"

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

int64_t StampOf(const TimeBound& bound, int64_t origin_ns) {
  return Shifted(bound.relative ? origin_ns : 0,
                 std::clamp(bound.ns, -kMaxStampNs, kMaxStampNs));
}

TimeSpan RangeOf(const AnalysisOptions& options, int64_t origin_ns) {
  return {options.from ? StampOf(*options.from, origin_ns) : 0,
          options.to ? StampOf(*options.to, origin_ns) : kMaxStampNs};
}

std::optional<Question> QuestionOf(const CauseOptions& options,
                                   int64_t origin_ns) {
  std::optional<Question> question = options.question;
  if (question && options.at) {
    question->at_ns = StampOf(*options.at, origin_ns);
  }
  return question;
}

std::function<Detailing(absl::string_view)> DetailingOf(
    const AnalysisOptions& options, const Focus* focus, TimeSpan span) {
  if (focus != nullptr) {
    return [focus, span](absl::string_view name) {
      const auto found = focus->max_steps.find(name);
      return found != focus->max_steps.end()
                 ? Detailing{true, TimeGrid::Covering(span, found->second)}
                 : Detailing();
    };
  }
  const Detailing all = {
      options.detailed,
      TimeGrid::Covering(span, options.detailed ? options.max_steps : 0)};
  return [all](absl::string_view) { return all; };
}

PairingOptions Following(const ChainPlan& plan, PairingOptions options) {
  options.chains.clear();
  for (const PlannedChain& chain : plan) {
    options.chains.push_back(chain.channels);
  }
  return options;
}

FactSinks WithoutNulls(std::initializer_list<FactSink*> sinks) {
  FactSinks present;
  absl::c_remove_copy(sinks, std::back_inserter(present.sinks), nullptr);
  return present;
}

}  // namespace

Pipeline::Pipeline(const Catalog& catalog,
                   std::vector<TimelineStep> clock_steps, Growth growth,
                   const AnalysisOptions& options, ChainPlan plan,
                   const Focus* focus)
    : catalog_(catalog),
      clock_steps_(std::move(clock_steps)),
      growth_(growth),
      plan_(std::move(plan)),
      origin_ns_(options.origin_ns.value_or(
          SpanOfFiles(catalog, /*from_opening=*/true).begin_ns)),
      range_(RangeOf(options, origin_ns_)),
      events_(range_),
      coverage_(catalog, growth),
      context_{std::clamp<int64_t>(options.horizon_ns, 1,
                                   PairingContext::kMaxHorizonNs),
               coverage_, events_},
      scope_{range_,
             DetailingOf(
                 options, focus,
                 SpanOfFiles(catalog, /*from_opening=*/false).Within(range_)),
             context_},
      casebook_(options.causes
                    ? std::make_unique<Casebook>(
                          context_, range_,
                          QuestionOf(*options.causes, origin_ns_),
                          focus != nullptr ? &focus->albums : nullptr)
                    : nullptr),
      explain_arguments_(options.causes ? options.causes->arguments : ""),
      pairer_(context_, Following(plan_, options),
              WithoutNulls({&figures_, casebook_.get(), options.observer})) {
  if (options.observer != nullptr) {
    options.observer->Begin(Outline(), range_);
  }
}

void Pipeline::Add(const Batch& batch) {
  const int64_t settled_ns = pairer_.settled_ns();
  events_.Add(batch);
  pairer_.Add(batch);
  if (casebook_ != nullptr && pairer_.settled_ns() != settled_ns) {
    casebook_->Settle(pairer_.settled_ns(), pairer_.Unfinished());
  }
}

std::vector<fact::Edge> Pipeline::Edges() const {
  std::vector<fact::Edge> edges;
  std::set<absl::string_view> caused;
  for (const EdgeFigures& edge : figures_.flows().Edges()) {
    edges.push_back({edge.from, edge.to, /*is_guess=*/false});
    caused.insert(edge.to);
  }
  for (const fact::Edge& edge : pairer_.Edges()) {
    if (caused.count(edge.to) == 0) {
      edges.push_back(edge);
    }
  }
  return edges;
}

Report Pipeline::Outline() const {
  Report report;
  report.set_origin_ns(origin_ns_);
  AddOutline(catalog_, clock_steps_, range_, &report);
  AddCoverage(scope_, &report);
  return report;
}

void Pipeline::AddConclusions(const std::vector<StallNote>& stalls,
                              Report* report) {
  if (casebook_ == nullptr) {
    return AddFindings(stalls, nullptr, report);
  }
  casebook_->Finish(pairer_.now_ns(), pairer_.Unfinished());
  const Explainer explainer(*casebook_, *report, explain_arguments_);
  if (!casebook_->question()) {
    AddFindings(stalls, &explainer, report);
    for (Exhibit& exhibit : explainer.Exhibits()) {
      *report->add_exhibits() = std::move(exhibit);
    }
  } else if (std::optional<Explanation> answer = explainer.Answer()) {
    *report->add_explanations() = *std::move(answer);
  }
}

Report Pipeline::TakeReport(const Merger& merger) {
  coverage_.AddWhatWasRead(merger, events_);
  Report report = Outline();
  AddFiles(merger, &report);
  for (const fact::Unfinished& unfinished : pairer_.Unfinished()) {
    figures_.Add(unfinished);
  }
  figures_.Finish(pairer_.Subscriptions());
  AddFigures(catalog_, figures_, Edges(), &report);
  AddCompleteness(catalog_, scope_, &report);
  const std::vector<StallNote> stalls = DescribeStalls(report);
  AddWarnings(merger, figures_, plan_, pairer_.has_unnamed(), stalls, &report);
  NameChains(plan_, &report);
  AddConclusions(stalls, &report);

  figures_.Reset();
  events_.ResetCount();
  return report;
}

}  // namespace apollo::cyber::perf
