#include "cyber/tools/cyber_perf/report/explain.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/status.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/advice.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/seeking.h"

namespace apollo::cyber::perf {

namespace {

std::vector<std::string> NamesIn(const Report& report) {
  std::vector<std::string> names;
  for (const Channel& channel : report.channels()) {
    names.push_back(channel.name());
    for (const Consumer& consumer : channel.consumers()) {
      names.push_back(consumer.name());
    }
  }
  for (const Task& task : report.tasks()) {
    names.push_back(task.name());
  }
  return names;
}

absl::Status WhyUnanswered(const Report& report, const Question& question) {
  const std::vector<std::string> names = NamesIn(report);
  if (!question.name.empty() && absl::c_none_of(names, [&](const auto& name) {
        return NameMatches(question.name, name);
      })) {
    return Error("--name=", ShellWord(question.name),
                 " matches the whole name of no channel, reader or task.",
                 DidYouMean(question.name, names));
  }
  const std::string what = !question.name.empty()    ? question.name
                           : report.chains().empty() ? "the trace"
                                                     : report.chains(0).name();
  if (question.seq) {
    return Error(what, " has no message or callback with seq ", *question.seq,
                 " in the time range. For a task's run, give --at.");
  }
  return Error(what,
               " has no message that was followed to its end, and no run, in "
               "the time range. `cyber_perf report` may say why.");
}

// A warning on a channel begins with its name.
bool IsOfAnotherChannel(absl::string_view warning, const Report& report,
                        const Explanation& explanation) {
  return absl::c_any_of(report.channels(), [&](const Channel& channel) {
    absl::string_view rest = warning;
    return absl::ConsumePrefix(&rest, channel.name()) &&
           (absl::StartsWith(rest, " ") || absl::StartsWith(rest, ":")) &&
           !absl::c_linear_search(explanation.channels(), channel.name());
  });
}

}  // namespace

absl::StatusOr<Explanation> Explain(const std::vector<std::string>& paths,
                                    AnalysisOptions options) {
  const Question question = *options.causes->question;
  const bool has_range = options.from || options.to;
  options.main_paths = question.name.empty();
  absl::StatusOr<Report> report =
      AnalyzeWithAdvice(paths, {}, std::move(options));
  CYBER_PERF_RETURN_IF_ERROR(report.status());
  if (report->explanations().empty()) {
    return WhyUnanswered(*report, question);
  }
  Explanation explanation = report->explanations(0);
  for (const std::string& warning : report->warnings()) {
    if (!IsOfAnotherChannel(warning, *report, explanation)) {
      explanation.add_warnings(warning);
    }
  }
  for (const Process& process : report->processes()) {
    if (HasDiedEarly(process) &&
        (explanation.cause().kind() != Step::DIED ||
         explanation.cause().path() != process.path())) {
      explanation.add_notes(DescribeEarlyEnd(*report, process));
    }
  }
  if (report->has_excerpt()) {
    explanation.add_notes(
        DescribeExcerpt(*report) +
        (has_range ? "" : " The usual times are those of what was read."));
  }
  return explanation;
}

}  // namespace apollo::cyber::perf
