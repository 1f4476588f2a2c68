#include "cyber/tools/cyber_perf/report/ranking.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

namespace {

constexpr int kMaxFindings = 5;

struct Entry {
  bool has_cause() const { return explanation && explanation->has_cause(); }

  Candidate candidate;
  std::optional<Explanation> explanation = std::nullopt;
};

// A concern with a cause comes before the gaps and the spikes that it led to,
// and one on a chain before one on a task of that chain.
double WeightWithCause(const Explanation& explanation) {
  return static_cast<double>(explanation.total_ns()) *
         (explanation.subject() == Explanation::CHAIN ? 4 : 2);
}

bool IsOfMainPath(const Entry& entry, const Report& report) {
  return std::isinf(entry.candidate.weight) &&
         report.chains(0).requested().empty();
}

std::vector<Entry> WithCauses(std::vector<Entry> entries,
                              const Explainer& explainer,
                              const Report& report) {
  const std::vector<Explanation> costliest = explainer.Costliest();
  for (Entry& entry : entries) {
    Candidate& candidate = entry.candidate;
    if (candidate.topic) {
      entry.explanation = explainer.Of(*candidate.topic);
    } else if (candidate.cause && candidate.cause->kind() == Step::DIED) {
      entry.explanation = explainer.FirstDeath();
    } else if (candidate.cause) {
      const auto shown = absl::c_find_if(costliest, [&](const Explanation& e) {
        return e.cause().kind() == candidate.cause->kind() &&
               e.cause().path() == candidate.cause->path();
      });
      entry.explanation =
          shown != costliest.end() ? std::optional(*shown) : std::nullopt;
    }
    // A main path comes first only while nothing has a cause.
    if (IsOfMainPath(entry, report) && !costliest.empty()) {
      candidate.weight = 0;
    }
    if (entry.has_cause() && candidate.severity != Finding::PROBLEM) {
      candidate.severity = Finding::CONCERN;
      candidate.weight =
          std::max(candidate.weight, WeightWithCause(*entry.explanation));
    }
  }
  for (const Explanation& explanation : costliest) {
    Candidate candidate = {Finding::CONCERN, WeightWithCause(explanation),
                           explanation.name(), ""};
    entries.push_back({std::move(candidate), explanation});
  }
  return entries;
}

TimeSpan WindowOf(const Explanation& explanation) {
  if (explanation.steps().empty()) {
    return {};
  }
  const Step& step = explanation.steps(explanation.cause().step());
  return {step.earliest_ns(), step.latest_ns()};
}

// One delay shows in a chain, in a task, and in the spans within that.
bool HaveOneCause(const Explanation& a, const Explanation& b) {
  if (!a.has_cause() || a.cause().kind() != b.cause().kind() ||
      a.cause().path() != b.cause().path()) {
    return false;
  }
  return a.cause().stage() == b.cause().stage() ||
         a.cause().kind() == Step::STOPPED ||
         (!WindowOf(a).Within(WindowOf(b)).empty() &&
          std::abs(a.cause().cost_ns() - b.cause().cost_ns()) <
              a.cause().cost_ns() / 10);
}

// Returns whether `later` only waited for what `earlier` tells of.
bool Follows(const Explanation& earlier, const Explanation& later) {
  const Step::Kind kind = later.cause().kind();
  return earlier.has_cause() &&
         (kind == Step::QUEUE || kind == Step::OVERRUN) &&
         earlier.cause().stage() == later.cause().stage() &&
         !WindowOf(earlier).Within(WindowOf(later)).empty();
}

// These only say in other words that a channel or a task took long.
bool AddsNothing(const Explanation& explanation) {
  const Step::Kind kind = explanation.cause().kind();
  return explanation.subject() == Explanation::CHANNEL
             ? kind == Step::TRANSPORT || kind == Step::UNDIVIDED
             : explanation.subject() != Explanation::CHAIN &&
                   kind == Step::RUNNING;
}

// Returns the sentences to follow the candidate's own.
std::string TellCause(const Entry& entry) {
  const Explanation& explanation = *entry.explanation;
  const std::optional<Topic>& topic = entry.candidate.topic;
  // Several messages of a chain are under way at once, and the wait before a
  // run is no cause of that run's length.
  const bool is_cited = topic && topic->at_ns &&
                        (explanation.channels().empty()
                             ? WindowOf(explanation).Contains(*topic->at_ns)
                             : explanation.at_ns() == *topic->at_ns);
  const std::string& group = explanation.cause().group();
  if (topic && !topic->at_ns) {
    return explanation.text();
  }
  if (is_cited && AddsNothing(explanation)) {
    return "";
  }
  return absl::StrCat(is_cited ? "" : explanation.headline() + " ",
                      explanation.text(), group.empty() ? "" : " ", group);
}

// `told` has an entry for each finding so far.
void Publish(const Entry& entry, std::vector<Explanation>* told,
             Report* report) {
  const Candidate& candidate = entry.candidate;
  std::string more = candidate.hint;
  if (entry.has_cause() && !candidate.cause) {
    const auto earlier = absl::c_find_if(*told, [&](const Explanation& other) {
      return HaveOneCause(other, *entry.explanation) ||
             Follows(other, *entry.explanation);
    });
    if (earlier != told->end() && candidate.text.empty()) {
      return;
    }
    more = earlier == told->end()
               ? TellCause(entry)
               : absl::StrCat("Finding ", earlier - told->begin() + 1,
                              " gives the cause.");
  }
  Finding* finding = report->add_findings();
  finding->set_severity(candidate.severity);
  finding->set_subject(candidate.subject);
  finding->set_text(absl::StrCat(
      candidate.text, candidate.text.empty() || more.empty() ? "" : " ", more));
  if (candidate.cause || entry.has_cause()) {
    *finding->mutable_cause() =
        candidate.cause ? *candidate.cause : entry.explanation->cause();
  }
  if (entry.explanation) {
    finding->set_command(entry.explanation->command());
    *report->add_explanations() = *entry.explanation;
  }
  told->push_back(entry.explanation.value_or(Explanation()));
}

}  // namespace

void AddMostImportant(std::vector<Candidate> candidates,
                      const Explainer* explainer, Report* report) {
  std::vector<Entry> entries;
  entries.reserve(candidates.size());
  for (Candidate& candidate : candidates) {
    entries.push_back({std::move(candidate)});
  }
  if (explainer != nullptr) {
    entries = WithCauses(std::move(entries), *explainer, *report);
  }
  absl::c_stable_sort(entries, [](const Entry& a, const Entry& b) {
    return std::tie(a.candidate.severity, a.candidate.weight) >
           std::tie(b.candidate.severity, b.candidate.weight);
  });
  std::vector<Explanation> told;
  for (const Entry& entry : entries) {
    if (report->findings_size() < kMaxFindings) {
      Publish(entry, &told, report);
    }
  }
}

}  // namespace apollo::cyber::perf
