#include "cyber/tools/cyber_perf/compare/check.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/limit_meter.h"
#include "cyber/tools/cyber_perf/report/advice.h"
#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

using Result = Verdict::Result;

std::string FormatValue(const Limit& limit, double value) {
  if (!limit.statistic.empty()) {
    // The longest duration, as a double, would not fit back into an integer.
    return FormatDuration(std::llround(std::min(value, 9e18)));
  }
  return absl::StrFormat(
      "%.*g",
      limit.figure == "max_lost" || limit.figure == "max_skipped" ? 15 : 4,
      value);
}

Verdict CannotBeShown(std::string limit, absl::string_view measured,
                      absl::string_view reason) {
  return {Result::kCannotBeShown, std::move(limit),
          absl::StrCat(measured, " cannot be shown. ", reason)};
}

Verdict Judge(const std::string& subject, const Rule& rule, const Limit& limit,
              const Measurement& measured) {
  const std::string name = absl::StrCat(
      subject, ": ", limit.figure, limit.statistic.empty() ? "" : " ",
      limit.statistic, " ", FormatValue(limit, limit.value));
  const std::string value =
      measured.value
          ? absl::StrCat(
                ", measured ", FormatValue(limit, *measured.value),
                measured.uncertainty > 0
                    ? " +/- " + FormatValue(limit, measured.uncertainty)
                    : "",
                measured.basis.empty() ? "" : " ", measured.basis)
          : "";
  const Unseen& unseen = measured.unseen;
  // A share that equals the allowance is within it, despite rounding.
  const bool is_allowed =
      unseen.share() * 100 <= rule.max_unseen_percent * (1 + 1e-6);
  const bool is_void =
      unseen.distorts() && (!is_allowed || !measured.doubt.empty());
  // Only times have an uncertainty, and their limits are all upper ones.
  const auto is_broken_if_off_by = [&](double error) {
    return measured.value && limit.IsBrokenBy(*measured.value + error);
  };
  if (is_broken_if_off_by(-measured.uncertainty) && !is_void) {
    return {Result::kBroken, name,
            measured.location.empty()
                ? value
                : absl::StrCat(value, " (", measured.location, ")")};
  }
  const std::string aside = value.empty() ? "" : value + ",";
  if (!is_allowed) {
    return CannotBeShown(
        name, aside,
        absl::StrCat("Unseen: ", FormatShare(unseen.share()),
                     ", allowed: ", FormatShare(rule.max_unseen_percent / 100),
                     ". ", unseen.reason()));
  }
  if (!measured.doubt.empty()) {
    return CannotBeShown(name, aside, measured.doubt);
  }
  if (measured.uncertainty > 0 && is_broken_if_off_by(measured.uncertainty)) {
    return CannotBeShown(
        name, aside,
        "The limit lies within the uncertainty of the machines' clocks. Keep "
        "them with PTP, and give --clock-offset=0.");
  }
  if (measured.is_moot) {
    return {Result::kHeld, name, ", as its only messages came as history"};
  }
  if (!measured.value) {
    return {Result::kNotMeasured, name, ", but the trace has no such figure"};
  }
  return {Result::kHeld, name,
          unseen.share() > 0
              ? absl::StrCat(value, ", with ", FormatShare(unseen.share()),
                             " unseen")
              : value};
}

// Each of a task's programs is judged by itself.
void JudgeEntry(const Rule& rule, const Limit& limit, const Task& task,
                const Report& report, std::vector<Verdict>* verdicts) {
  const LimitMeter meter(limit, report);
  if (task.programs().empty()) {
    verdicts->push_back(
        Judge("task " + task.name(), rule, limit, meter.Measure(task)));
  }
  for (const Task& part : task.programs()) {
    verdicts->push_back(
        Judge("task " + TitleOfPart(part), rule, limit, meter.Measure(part)));
  }
}

template <typename ChannelOrChain>
void JudgeEntry(const Rule& rule, const Limit& limit,
                const ChannelOrChain& entry, const Report& report,
                std::vector<Verdict>* verdicts) {
  verdicts->push_back(Judge(absl::StrCat(rule.kind, " ", entry.name()), rule,
                            limit, LimitMeter(limit, report).Measure(entry)));
}

template <typename ChannelOrTask>
bool Concerns(const Rule& rule, const ChannelOrTask& entry) {
  return NameMatches(rule.pattern, entry.name());
}

// As a rule, a limit holds for every way between the channels that it names.
bool Concerns(const Rule& rule, const Chain& chain) {
  if (rule.is_direct) {
    return NameMatches(rule.pattern, absl::StrJoin(chain.channels(), ","));
  }
  return NameMatches(rule.pattern, chain.name()) ||
         NameMatches(rule.pattern, chain.requested());
}

// A glob may match names that were never read.
void JudgeUnreadNames(const Rule& rule, const Report& report,
                      std::vector<Verdict>* verdicts) {
  for (const File& file : report.files()) {
    const int64_t unread = rule.kind == "task" ? file.excess_task_events()
                                               : file.excess_channel_events();
    if (IsGlob(rule.pattern) &&
        100.0 * unread > rule.max_unseen_percent * file.events()) {
      verdicts->push_back(CannotBeShown(
          absl::StrCat(rule.kind, " ", rule.pattern, ": its limits"), "",
          absl::StrCat("Process ", LabelOf(report, file.process()),
                       " has too many names, and the glob may match those "
                       "that went unread. Keep counters out of names.")));
      return;
    }
  }
}

template <typename Entries>
std::vector<std::string> NamesOf(const Entries& entries) {
  std::vector<std::string> names;
  for (const auto& entry : entries) {
    names.push_back(entry.name());
  }
  return names;
}

// Returns the first channel of `chain` that `report` lacks, or an empty string.
std::string MissingChannel(const std::vector<std::string>& chain,
                           const Report& report) {
  const std::vector<std::string> known = NamesOf(report.channels());
  for (const std::string& channel : chain) {
    if (!absl::c_linear_search(known, channel)) {
      return channel;
    }
  }
  return "";
}

std::string HintForUnmatchedChain(const Rule& rule, const Report& report) {
  if (IsGlob(rule.pattern)) {
    return " A glob is matched against the chains that the report suggests.";
  }
  const std::string missing = MissingChannel(SplitChain(rule.pattern), report);
  if (missing.empty()) {
    return " Its channels lead to one another only through others.";
  }
  return absl::StrCat(" There is no channel ", missing, ".",
                      DidYouMean(missing, NamesOf(report.channels())));
}

// `entries` are the channels, tasks or chains of `report`, as the rule's kind
// says.
template <typename Entries>
void CheckRule(const Rule& rule, const Entries& entries, const Report& report,
               const std::vector<std::string>& name_globs,
               std::vector<Verdict>* verdicts) {
  bool matched = false;
  for (const Limit& limit : rule.limits) {
    std::vector<Verdict> found;
    for (const auto& entry : entries) {
      if (Concerns(rule, entry)) {
        matched = true;
        if (IsSelected(name_globs, entry.name())) {
          JudgeEntry(rule, limit, entry, report, &found);
        }
      }
    }
    // A glob may skip some matches that lack the figure, but not all of them.
    const bool never_measured =
        absl::c_all_of(found, [](const Verdict& verdict) {
          return verdict.result == Result::kNotMeasured;
        });
    for (const Verdict& verdict : found) {
      verdicts->push_back(
          never_measured
              ? CannotBeShown(verdict.limit, "",
                              "The trace has no such figure. Check that the "
                              "processes that make it are traced.")
              : verdict);
    }
  }
  JudgeUnreadNames(rule, report, verdicts);
  if (!matched) {
    const std::string hint = rule.kind == "chain"
                                 ? HintForUnmatchedChain(rule, report)
                                 : DidYouMean(rule.pattern, NamesOf(entries));
    verdicts->push_back(CannotBeShown(
        absl::StrCat(rule.kind, " ", rule.pattern, ": its limits"), "",
        "It matches nothing in the trace." + hint));
  }
}

// Returns whether a module of the recording has also run in another.
bool IsRepeated(int recording, const Report& whole) {
  std::set<std::string> inside;
  std::set<std::string> outside;
  for (const Process& process : whole.processes()) {
    (process.recording() == recording ? inside : outside)
        .insert(process.module());
  }
  return absl::c_any_of(inside, [&](const std::string& module) {
    return !module.empty() && outside.count(module) > 0;
  });
}

// The figures of all recordings together may hide what fails in one. That one
// may lack a rule's subject only if it is of another system.
void AddFailuresIn(int recording, const Report& whole,
                   const std::vector<Verdict>& found,
                   std::vector<Verdict>* verdicts) {
  for (Verdict verdict : found) {
    if (Passed({verdict})) {
      continue;
    }
    const auto overall = absl::c_find_if(*verdicts, [&](const Verdict& known) {
      return known.limit == verdict.limit;
    });
    const bool is_broken = verdict.result == Result::kBroken;
    absl::StrAppend(&verdict.remark,
                    is_broken ? " in recording " : " (In recording ",
                    recording + 1, is_broken ? "" : ".)");
    if (overall == verdicts->end()) {
      if (is_broken || IsRepeated(recording, whole)) {
        verdicts->push_back(verdict);
      }
    } else if (overall->result == Result::kHeld) {
      *overall = verdict;
    }
  }
}

}  // namespace

std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& report) {
  std::set<std::vector<std::string>> chains;
  for (const Rule& rule : rules) {
    if (rule.kind != "chain") {
      continue;
    }
    const std::vector<std::string> named = SplitChain(rule.pattern);
    if (!named.empty() && MissingChannel(named, report).empty()) {
      chains.insert(named);
    }
    for (const SuggestedChain& chain : report.suggested_chains()) {
      if (NameMatches(rule.pattern, chain.name())) {
        chains.emplace(chain.channels().begin(), chain.channels().end());
      }
    }
  }
  return {chains.begin(), chains.end()};
}

std::vector<Verdict> CheckBudget(const std::vector<Rule>& rules,
                                 const Report& report,
                                 const std::vector<std::string>& name_globs) {
  if (report.events() == 0) {
    return {
        CannotBeShown("the budget", "", "The trace has no events to check.")};
  }
  std::vector<Verdict> verdicts;
  for (const Rule& rule : rules) {
    if (rule.kind == "channel") {
      CheckRule(rule, report.channels(), report, name_globs, &verdicts);
    } else if (rule.kind == "task") {
      CheckRule(rule, report.tasks(), report, name_globs, &verdicts);
    } else {
      CheckRule(rule, report.chains(), report, /*name_globs=*/{}, &verdicts);
    }
  }
  if (verdicts.empty()) {
    return {
        CannotBeShown("the budget", "", "--name leaves no limit to check.")};
  }
  return verdicts;
}

absl::StatusOr<CheckResult> CheckTraces(
    const std::vector<Rule>& rules, const std::vector<std::string>& paths,
    const std::vector<std::string>& name_globs, AnalysisOptions options) {
  // The report must have all names. Otherwise a rule for a channel that
  // `name_globs` hide would fail for matching nothing.
  absl::StatusOr<Report> report = AnalyzeWithAdvice(paths, {}, options);
  CYBER_PERF_RETURN_IF_ERROR(report.status());
  // The first reading shows which chains exist, and a second one times them.
  options.chains = ChainsToCheck(rules, *report);
  if (!options.chains.empty()) {
    report = AnalyzeWithAdvice(paths, {}, options);
    CYBER_PERF_RETURN_IF_ERROR(report.status());
  }
  std::vector<Verdict> verdicts = CheckBudget(rules, *report, name_globs);
  if (report->recordings_size() > 1) {
    options.origin_ns = report->origin_ns();
    CYBER_PERF_RETURN_IF_ERROR(AnalyzeEachRecording(
        paths, options, [&](int recording, const Report& part) {
          if (part.events() > 0) {
            AddFailuresIn(recording, *report,
                          CheckBudget(rules, part, name_globs), &verdicts);
          }
        }));
  }
  return CheckResult{*std::move(report), std::move(verdicts)};
}

bool Passed(const std::vector<Verdict>& verdicts) {
  return absl::c_none_of(verdicts, [](const Verdict& verdict) {
    return verdict.result == Result::kBroken ||
           verdict.result == Result::kCannotBeShown;
  });
}

void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out) {
  const auto list = [&](Result result, const char* tag, bool shown) {
    int64_t count = 0;
    for (const Verdict& verdict : verdicts) {
      if (verdict.result == result) {
        ++count;
        out << (shown ? absl::StrCat(tag, verdict.limit, verdict.remark, "\n")
                      : "");
      }
    }
    return count;
  };
  const int64_t broken = list(Result::kBroken, "BROKEN   ", true);
  const int64_t unshown = list(Result::kCannotBeShown, "UNSHOWN  ", true);
  const int64_t skipped = list(Result::kNotMeasured, "skipped  ", true);
  const int64_t held = list(Result::kHeld, "held     ", with_held);
  out << (Passed(verdicts) ? "PASS: " : "FAIL: ") << broken << " broken, "
      << held << " held";
  if (unshown > 0) {
    out << ", " << unshown << " cannot be shown";
  }
  if (skipped > 0) {
    out << ", " << skipped << " skipped";
  }
  out << '\n';
}

}  // namespace apollo::cyber::perf
