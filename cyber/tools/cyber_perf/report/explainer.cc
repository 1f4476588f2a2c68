#include "cyber/tools/cyber_perf/report/explainer.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/cause_phrases.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

static_assert(static_cast<int>(StepKind::kWorker) == Step::WORKER);
static_assert(static_cast<int>(Subject::kTask) == Explanation::TASK);
static_assert(static_cast<int>(Holders::kCertain) == Cause::CERTAIN);

constexpr size_t kMaxCostliest = 32;

// A message that was sent this long before a death may have died with it.
constexpr int64_t kMomentNs = 500'000'000;

// A task of the pool runs jobs of all sorts, so none has a usual length.
bool HasNotableCause(const Subject& subject, const Case& one) {
  return one.verdict && one.verdict->is_notable &&
         !fact::IsPoolTaskName(subject.name());
}

// A chain shows more of a delay than the task that it happened in, so it counts
// double.
int64_t WeightOf(const Subject& subject) {
  if (subject.slowest().empty() ||
      !HasNotableCause(subject, subject.slowest().front())) {
    return 0;
  }
  const int64_t cost_ns = subject.slowest().front().verdict->cost_ns;
  return subject.kind() == Subject::kChain ? SaturatingAdd(cost_ns, cost_ns)
                                           : cost_ns;
}

int64_t LongestNs(const Subject& subject) {
  return subject.slowest().empty() ? 0
                                   : subject.slowest().front().span.length_ns();
}

const Chain* ChainOf(const Report& report, absl::string_view channels) {
  const auto chain = absl::c_find_if(report.chains(), [&](const Chain& c) {
    return FullNameOf(c) == channels;
  });
  return chain != report.chains().end() ? &*chain : nullptr;
}

bool IsChainAskedFor(const Report& report) {
  return !report.chains().empty() && !report.chains(0).requested().empty();
}

// Returns the start of a sentence that goes on with a verb.
std::string Introduce(const Report& report, const Explanation& e) {
  const std::string when = RelativeTime(report, e.at_ns());
  switch (e.subject()) {
    case Explanation::TASK:
      return absl::StrCat("The run of ", e.name(), " that was due at ", when);
    case Explanation::READER:
      return absl::StrCat("The callback of ", e.name(), " for seq ", e.seq(),
                          ", due at ", when, ",");
    default:
      return absl::StrCat("Seq ", e.seq(), " on ", e.channels(0), ", sent at ",
                          when, ",");
  }
}

std::string HeadlineOf(const Report& report, const Explanation& e) {
  const bool is_dead_end = !e.dead_end().empty();
  return absl::StrCat(
      Introduce(report, e), " took ", FormatDuration(e.total_ns()),
      e.subject() != Explanation::CHAIN
          ? ""
          : " to reach " +
                (is_dead_end ? e.dead_end() : *e.channels().rbegin()),
      " (usually ", FormatDuration(e.usual_ns()), ")",
      is_dead_end ? ", and went no further." : ".");
}

void TellOfReuse(const Report& report, Explanation* e) {
  e->set_headline(absl::StrCat(
      Introduce(report, *e), " was ", FormatDuration(e->total_ns()),
      " old when it reached ", *e->channels().rbegin(), " once more."));
  e->set_text(
      "This is a later output that rests on the same message, as when a timer "
      "uses it until a newer one gets through. "
      "If it grew too old, the cause is in the way of the next message. The "
      "usual times and the command are those of a first output.");
}

std::string SkippedBy(const Casebook::Sighting& sighting) {
  return absl::StrCat("It was skipped by ",
                      absl::StrJoin(sighting.skipped_by, " and "), ".");
}

std::string WithoutCause(const Report& report, const Case& one) {
  const auto longest = absl::c_max_element(
      one.steps,
      [](const auto& a, const auto& b) { return a.length_ns < b.length_ns; });
  return absl::StrCat(
      "No step is far enough above its usual time to name a cause.",
      longest == one.steps.end()
          ? ""
          : " In the longest, " + DescribeStep(report, *longest) + ".");
}

}  // namespace

Explainer::Explainer(const Casebook& casebook, const Report& report,
                     const CauseOptions& options)
    : casebook_(casebook), report_(report), options_(options) {
  std::map<absl::string_view, int64_t> slowest_callback_ns;
  for (const Subject& subject : casebook.subjects()) {
    if (subject.kind() == Subject::kReader) {
      int64_t& slowest_ns = slowest_callback_ns[subject.name()];
      slowest_ns = std::max(slowest_ns, LongestNs(subject));
    }
  }
  // A callback says more than its run. But while a task waits for long, its
  // queue may be overwritten, and then only the run shows all of that wait.
  // A question on a length may be for either.
  const bool wants_all = casebook.question() && casebook.question()->took_ns;
  for (const Subject& subject : casebook.subjects()) {
    const auto callback = slowest_callback_ns.find(subject.name());
    if (wants_all || subject.kind() != Subject::kTask ||
        callback == slowest_callback_ns.end() ||
        (WeightOf(subject) > 0 &&
         LongestNs(subject) / 3 > callback->second / 2)) {
      subjects_.push_back(&subject);
    }
  }
}

std::vector<const Subject*> Explainer::SubjectsInQuestion() const {
  const auto those = [&](auto predicate) {
    std::vector<const Subject*> chosen;
    absl::c_copy_if(subjects_, std::back_inserter(chosen),
                    [&](const Subject* s) { return predicate(*s); });
    return chosen;
  };
  const Question& question = *casebook_.question();
  if (!question.name.empty()) {
    const auto exact =
        those([&](const Subject& s) { return s.name() == question.name; });
    return !exact.empty() ? exact : those([&](const Subject& s) {
      return NameMatches(question.name, s.name());
    });
  }
  const auto chains =
      those([](const Subject& s) { return s.kind() == Subject::kChain; });
  if (IsChainAskedFor(report_)) {
    // As in a report, the direct way comes before any other.
    const auto direct = those([&](const Subject& s) {
      return s.name() == report_.chains(0).requested() && s.count() > 0;
    });
    return direct.empty() ? chains : direct;
  }
  // A seq alone is one of the first main path.
  return question.seq && !chains.empty() ? std::vector{chains.front()}
                                         : subjects_;
}

std::optional<Explanation> Explainer::Answer() const {
  const std::vector<const Subject*> subjects = SubjectsInQuestion();
  const bool is_of_anything = subjects.size() == subjects_.size();
  // What a dead process never sent is worse than any message that got through.
  if (const Question& question = *casebook_.question();
      question.name.empty() && !question.is_specific() &&
      !IsChainAskedFor(report_)) {
    if (std::optional<Explanation> death = FirstDeath()) {
      return death;
    }
  }
  const Subject* best = nullptr;
  // Where nothing has a cause, the first main path is what matters most.
  const auto rank = [&](const Subject& subject) {
    const auto [fit, length_ns] = subject.slowest().front().rank;
    const bool is_main = is_of_anything && &subject == subjects.front() &&
                         subject.kind() == Subject::kChain &&
                         !IsChainAskedFor(report_);
    return std::tuple(fit, is_of_anything ? WeightOf(subject) : 0, is_main,
                      length_ns);
  };
  for (const Subject* subject : subjects) {
    if (!subject->slowest().empty() &&
        (best == nullptr || rank(*subject) > rank(*best))) {
      best = subject;
    }
  }
  if (best != nullptr) {
    return Explain(*best, best->slowest().front(), Causes::kAll);
  }
  for (const Subject* subject : subjects) {
    if (std::optional<Explanation> missing = ExplainMissing(*subject)) {
      return missing;
    }
  }
  return std::nullopt;
}

std::optional<Explanation> Explainer::Of(const Topic& topic) const {
  const Subject* best_subject = nullptr;
  const Case* best = nullptr;
  std::tuple<bool, bool, bool, int64_t> best_rank;
  for (const Subject* subject : subjects_) {
    // The task of a finding may be a reader.
    const auto kind = static_cast<Explanation::Subject>(subject->kind());
    if (subject->name() != topic.name ||
        std::min(kind, Explanation::READER) !=
            std::min(topic.subject, Explanation::READER)) {
      continue;
    }
    for (const Case& one : subject->slowest()) {
      const bool is_cited = topic.at_ns && one.span.Contains(*topic.at_ns);
      const auto rank =
          std::tuple(HasNotableCause(*subject, one), is_cited,
                     one.span.begin_ns == topic.at_ns, one.span.length_ns());
      if (one.span.length_ns() >= topic.least_ns &&
          (is_cited || &one == &subject->slowest().front()) &&
          (best == nullptr || rank > best_rank)) {
        std::tie(best_subject, best, best_rank) =
            std::tuple(subject, &one, rank);
      }
    }
  }
  return best == nullptr
             ? std::nullopt
             : std::optional(Explain(*best_subject, *best, Causes::kNotable));
}

std::vector<Explanation> Explainer::Costliest() const {
  std::vector<const Subject*> subjects = subjects_;
  absl::c_stable_sort(subjects, [](const Subject* a, const Subject* b) {
    return WeightOf(*a) > WeightOf(*b);
  });
  std::vector<Explanation> explanations;
  for (const Subject* subject : subjects) {
    if (WeightOf(*subject) == 0 || explanations.size() == kMaxCostliest) {
      break;
    }
    explanations.push_back(
        Explain(*subject, subject->slowest().front(), Causes::kNotable));
  }
  return explanations;
}

std::vector<Exhibit> Explainer::Exhibits() const {
  std::vector<Exhibit> exhibits;
  for (const Subject& subject : casebook_.subjects()) {
    if (subject.album() == nullptr || subject.count() == 0) {
      continue;
    }
    for (const auto& [number, kept] : subject.album()->exhibits()) {
      Exhibit& exhibit = exhibits.emplace_back(ExhibitOf(subject, kept.shown));
      exhibit.set_begin_ns(kept.begin_ns);
      exhibit.set_usual(kept.is_usual);
      exhibit.set_reuse(kept.is_reuse);
      if (kept.is_reuse) {
        TellOfReuse(report_, exhibit.mutable_explanation());
      }
    }
    for (const Case& slow : subject.slowest()) {
      if (slow.last_hop > 0) {
        exhibits.push_back(ExhibitOf(subject, slow));
      }
    }
  }
  return exhibits;
}

Exhibit Explainer::ExhibitOf(const Subject& subject, const Case& shown) const {
  Exhibit exhibit;
  *exhibit.mutable_explanation() = Explain(subject, shown, Causes::kAll);
  exhibit.set_begin_ns(shown.span.begin_ns);
  exhibit.set_notable(HasNotableCause(subject, shown));
  exhibit.set_resolution_ns(shown.neighbours.resolution_ns);
  exhibit.set_more_neighbours(shown.neighbours.omitted);
  for (const Neighbour& source : shown.neighbours.longest) {
    Exhibit::Neighbour* neighbour = exhibit.add_neighbours();
    neighbour->set_task(std::string(source.task));
    neighbour->set_process(source.process);
    neighbour->set_begin_ns(source.span.begin_ns);
    neighbour->set_end_ns(source.span.end_ns);
    neighbour->set_first_cpu(source.first_cpu);
    neighbour->set_last_cpu(source.last_cpu);
    neighbour->set_processor(source.processor);
    neighbour->set_cpu_ns(source.cpu_ns);
    neighbour->set_on_the_way(source.is_on_the_way);
  }
  return exhibit;
}

std::optional<Explanation> Explainer::FirstDeath() const {
  const Process* first = nullptr;
  for (const Process& process : report_.processes()) {
    if (HasDiedEarly(process) &&
        (first == nullptr || process.end_ns() < first->end_ns())) {
      first = &process;
    }
  }
  if (first == nullptr) {
    return std::nullopt;
  }
  Explanation explanation;
  explanation.set_subject(Explanation::PROCESS);
  explanation.set_name(first->label());
  explanation.set_origin_ns(report_.origin_ns());
  explanation.set_at_ns(first->early_end().at_ns());
  explanation.set_headline(
      "The worst is what never came. For the slowest that did, give --chain or "
      "--name.");
  *explanation.mutable_cause() = CauseOfEarlyEnd(report_, *first);
  explanation.set_text(explanation.cause().text());
  explanation.set_command("cyber_perf explain " + options_.arguments);
  return explanation;
}

Explanation Explainer::Outline(const Subject& subject) const {
  Explanation explanation;
  explanation.set_subject(static_cast<Explanation::Subject>(subject.kind()));
  explanation.set_name(subject.name());
  explanation.set_origin_ns(report_.origin_ns());
  explanation.set_count(subject.count());
  if (subject.kind() == Subject::kChannel) {
    explanation.add_channels(subject.name());
  } else if (subject.kind() == Subject::kChain) {
    const Chain& chain = *ChainOf(report_, subject.name());
    *explanation.mutable_channels() = chain.channels();
    explanation.set_estimated(chain.estimated());
  }
  return explanation;
}

// Tells of a message that was sent, and has no way to show.
std::optional<Explanation> Explainer::ExplainMissing(
    const Subject& subject) const {
  Explanation explanation = Outline(subject);
  const auto found =
      absl::c_find_if(casebook_.sightings(), [&](const auto& entry) {
        return explanation.channels().empty()
                   ? absl::c_linear_search(entry.second.skipped_by,
                                           subject.name())
                   : entry.first == explanation.channels(0);
      });
  if (found == casebook_.sightings().end()) {
    return std::nullopt;
  }
  const Casebook::Sighting* const sighting = &found->second;
  const int64_t sent_ns = sighting->send.sent_ns;
  explanation.set_seq(sighting->send.seq);
  explanation.set_at_ns(sent_ns);
  explanation.set_headline(absl::StrCat(
      "Seq ", explanation.seq(), " on ", found->first, ", sent at ",
      RelativeTime(report_, sent_ns),
      subject.kind() == Subject::kChain
          ? ", led to no traced message on " + *explanation.channels().rbegin()
      : subject.kind() == Subject::kChannel
          ? ", reached no traced reader"
          : ", had no callback in " + subject.name(),
      "."));
  explanation.set_text(
      sighting->skipped_by.empty()
          ? "It was lost, skipped or superseded on the way, or the trace does "
            "not show the rest of it."
          : SkippedBy(*sighting));
  for (const Channel& channel : report_.channels()) {
    // Whoever reads the last channel comes after the end of a chain.
    const auto& channels = explanation.channels();
    if (!std::count(channels.begin(),
                    channels.end() - (channels.size() > 1 ? 1 : 0),
                    channel.name())) {
      continue;
    }
    for (const Reader& reader : channel.readers()) {
      const Process& process = ProcessAt(report_, reader.path());
      const Stall& end = process.early_end();
      if (HasDiedEarly(process) && sighting->skipped_by.empty() &&
          sent_ns + kMomentNs >= end.at_ns() &&
          sent_ns <= end.at_ns() + end.length_ns()) {
        *explanation.mutable_cause() = CauseOfEarlyEnd(report_, process);
        explanation.set_text(explanation.cause().text());
      }
    }
  }
  explanation.set_command(CommandFor(explanation));
  return explanation;
}

Explanation Explainer::Explain(const Subject& subject, const Case& chosen,
                               Causes causes) const {
  Explanation explanation = Outline(subject);
  explanation.set_seq(chosen.seq.value_or(0));
  explanation.set_at_ns(chosen.span.begin_ns);
  explanation.set_total_ns(chosen.span.length_ns());
  explanation.set_usual_ns(chosen.usual_ns);
  if (chosen.last_hop > 0) {
    explanation.set_dead_end(
        explanation.channels(static_cast<int>(chosen.last_hop)));
  }
  explanation.set_sampled(subject.sample_count());
  for (const TracedStep& source : chosen.steps) {
    Step* step = explanation.add_steps();
    step->set_kind(static_cast<Step::Kind>(source.key.kind));
    step->set_stage(StageOf(source));
    step->set_path(report_.processes(source.process).path());
    step->set_in_worker(source.key.phase == Phase::kWorker);
    step->set_length_ns(source.length_ns);
    step->set_usual_ns(source.usual_ns);
    step->set_earliest_ns(source.window.begin_ns);
    step->set_latest_ns(source.window.end_ns);
  }
  explanation.set_headline(HeadlineOf(report_, explanation) +
                           CaveatOnClocks(report_, explanation));
  if (causes == Causes::kAll ? chosen.verdict.has_value()
                             : HasNotableCause(subject, chosen)) {
    *explanation.mutable_cause() = CauseOf(subject, chosen);
    explanation.set_text(explanation.cause().text());
  } else {
    explanation.set_text(WithoutCause(report_, chosen));
  }
  AddNotes(chosen, &explanation);
  explanation.set_command(CommandFor(explanation));
  return explanation;
}

Cause Explainer::CauseOf(const Subject& subject, const Case& chosen) const {
  const Verdict& verdict = *chosen.verdict;
  const TracedStep& step = chosen.steps[verdict.step];
  Cause cause;
  cause.set_kind(static_cast<Step::Kind>(verdict.kind));
  cause.set_stage(StageOf(step));
  cause.set_path(report_.processes(step.process).path());
  cause.set_step(static_cast<int32_t>(verdict.step));
  cause.set_cost_ns(verdict.cost_ns);
  cause.set_usual(verdict.is_usual);
  cause.set_text(DescribeCause(report_, step, verdict));
  const Holders& holders = step.evidence.holders;
  cause.set_certainty(static_cast<Cause::Certainty>(holders.certainty));
  for (const auto& [name, process, held_ns] : holders.tasks) {
    Cause::Holder* holder = cause.add_holders();
    holder->set_task(std::string(name));
    holder->set_path(report_.processes(process).path());
    holder->set_held_ns(held_ns);
  }

  // A question on a seq or a time keeps other cases than the slowest.
  if (const std::optional<Question>& question = casebook_.question();
      question && question->is_specific()) {
    return cause;
  }
  const std::string name = NameCause(report_, step, verdict.kind);
  const int64_t alike = absl::c_count_if(subject.slowest(), [&](const Case& c) {
    return c.verdict && c.verdict->is_notable == verdict.is_notable &&
           NameCause(report_, c.steps[c.verdict->step], c.verdict->kind) ==
               name;
  });
  cause.set_among_slowest(static_cast<int32_t>(alike));
  if (alike > 1) {
    cause.set_group(absl::StrCat(
        alike, " of the ",
        std::clamp<int64_t>(subject.count(), subject.slowest().size(),
                            Shortlist::kSize),
        " slowest: ", name, "."));
  }
  return cause;
}

void Explainer::AddNotes(const Case& chosen, Explanation* explanation) const {
  if (chosen.rank.first < 0) {
    explanation->add_notes(
        "Nothing was under way at the time that was asked for, so this is the "
        "nearest.");
  }
  if (const auto found = casebook_.sightings().find(explanation->name());
      found != casebook_.sightings().end() &&
      !found->second.skipped_by.empty()) {
    explanation->add_notes(SkippedBy(found->second));
  }
  if (explanation->estimated()) {
    explanation->add_notes(
        "This way is an estimate: the trace cannot tie each output to its "
        "input.");
  }
  const auto is_on_the_way = [&](const std::string& path) {
    return absl::c_any_of(explanation->steps(),
                          [&](const Step& s) { return s.path() == path; });
  };
  for (const BlindSpan& blind : report_.blind_spans()) {
    if (is_on_the_way(blind.path()) && blind.begin_ns() < chosen.span.end_ns &&
        blind.end_ns() > chosen.span.begin_ns) {
      explanation->add_notes(Describe(report_, blind));
      break;
    }
  }
  for (const ClockPair& clocks : report_.clock_pairs()) {
    if (is_on_the_way(clocks.reader_path()) &&
        !explanation->channels().empty()) {
      explanation->add_notes(Describe(report_, clocks));
      break;
    }
  }
}

std::string Explainer::CommandFor(const Explanation& explanation) const {
  // A seq may come again after a restart, but the slowest of those is taken.
  const int64_t at_us = (explanation.at_ns() - report_.origin_ns()) / 1000;
  const std::string which =
      explanation.subject() != Explanation::TASK
          ? absl::StrCat("--seq=", explanation.seq())
      : at_us >= 0 ? absl::StrFormat("--at=%d.%06ds", at_us / 1'000'000,
                                     at_us % 1'000'000)
                   : absl::StrCat("--at=", explanation.at_ns());
  return absl::StrCat(
      "cyber_perf explain ",
      explanation.subject() == Explanation::CHAIN ? "--chain=" : "--name=",
      ShellWord(explanation.name()), " ", which,
      explanation.subject() == Explanation::TASK && options_.would_at_seek
          ? " --full-pass "
          : " ",
      options_.arguments);
}

}  // namespace apollo::cyber::perf
