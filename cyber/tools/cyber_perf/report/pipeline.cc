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
#include "cyber/tools/cyber_perf/report/time_range.h"
#include "cyber/tools/cyber_perf/report/warnings.h"

namespace apollo::cyber::perf {

namespace {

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
      origin_ns_(OriginOf(options, catalog)),
      range_(RangeOf(options, origin_ns_)),
      events_(range_),
      coverage_(catalog, growth),
      context_{std::clamp<int64_t>(options.horizon_ns, 1,
                                   PairingContext::kMaxHorizonNs),
               coverage_, events_},
      settled_events_(range_),
      settled_context_{context_.horizon_ns, coverage_, settled_events_},
      scope_{range_,
             DetailingOf(options, focus, SpanOfEvents(catalog).Within(range_)),
             settled_context_},
      casebook_(options.causes
                    ? std::make_unique<Casebook>(
                          settled_context_,
                          options.causes->range.value_or(range_),
                          QuestionOf(*options.causes, origin_ns_),
                          focus != nullptr ? &focus->albums : nullptr)
                    : nullptr),
      cause_options_(options.causes.value_or(CauseOptions())),
      relay_(WithoutNulls({&figures_, casebook_.get(), options.observer}),
             &counting_),
      pairer_(context_, Following(plan_, options), FactSinks{{&relay_}}) {
  if (options.observer != nullptr) {
    options.observer->Begin(Outline(), range_);
  }
}

void Pipeline::Add(const Batch& batch) {
  events_.Add(batch);
  pairer_.Add(batch);
  if (pairer_.is_due_to_settle()) {
    Settle();
  }
}

void Pipeline::Settle() {
  const int64_t now_ns = pairer_.now_ns();
  relay_.Post([this, events = events_] { settled_events_ = events; });
  pairer_.Settle(now_ns, pairer_.ModeForMemoryInUse());
  if (casebook_ != nullptr) {
    relay_.Post([this, now_ns, unfinished = pairer_.Unfinished()] {
      casebook_->Settle(now_ns, unfinished);
    });
  }
}

void Pipeline::UpdateProcesses() {
  counting_.Finish();
  coverage_ = Coverage(catalog_, growth_);
}

void Pipeline::SetWindow(TimeSpan window, int64_t now_ns) {
  counting_.Finish();
  scope_.window = window;
  scope_.now_ns = now_ns;
}

std::vector<fact::Edge> Pipeline::Edges() {
  counting_.Finish();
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
  const Explainer explainer(*casebook_, *report, cause_options_);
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
  counting_.Finish();
  settled_events_ = events_;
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
