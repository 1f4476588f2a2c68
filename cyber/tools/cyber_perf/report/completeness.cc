#include "cyber/tools/cyber_perf/report/completeness.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/span_set.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"
#include "cyber/tools/cyber_perf/report/unseen.h"

namespace apollo::cyber::perf {

namespace {

Process::Ending EndingOf(const Life& life) {
  switch (life.ending) {
    case Ending::kExited:
      return Process::EXITED;
    case Ending::kRecovered:
      return Process::RECOVERED;
    case Ending::kUnclosed:
      return Process::UNCLOSED;
    case Ending::kUnknown:
      break;
  }
  return Process::UNKNOWN;
}

// A tool reads some channels, sends little or nothing, and is no mainboard.
bool HasLeftLikeATool(const Life& life, const Activity& activity) {
  return life.MayLeave(activity) && activity.stages > 0 && !life.is_module;
}

double SeenShare(const Scope& scope) {
  const TimeSpan range = scope.Covered();
  double whole_ns = 0;
  double unseen_ns = 0;
  for (int process = 0; process < scope.coverage().process_count(); ++process) {
    std::vector<TimeSpan> spans;
    for (const fact::BlindSpan& blind :
         scope.coverage().BlindSpansOf(process)) {
      spans.push_back(blind.span);
    }
    unseen_ns += static_cast<double>(SpanSet(spans).LengthWithin(range));
    spans.push_back(scope.LifeOf(process));
    whole_ns += static_cast<double>(SpanSet(spans).LengthWithin(range));
  }
  return whole_ns > 0 ? 1 - unseen_ns / whole_ns : 1;
}

// Returns a clause for each kind of thing that the trace is known to lack.
std::vector<std::string> WhatIsMissing(const Catalog& catalog,
                                       const Report& report) {
  std::vector<std::string> clauses;
  std::set<BlindSpan::Cause> causes;
  for (const BlindSpan& blind : report.blind_spans()) {
    causes.insert(blind.cause());
  }
  if (!causes.empty()) {
    const auto append_name = [](std::string* out, BlindSpan::Cause cause) {
      *out += NameOf(cause);
    };
    clauses.push_back(absl::StrCat(
        FormatShare(std::max(1 - report.completeness().seen_share(), 1e-9)),
        " of its processes' time is unseen (",
        absl::StrJoin(causes, ", ", append_name), ")"));
  }
  const auto add_count = [&](int64_t count, const char* before,
                             const char* noun, const char* after) {
    if (count > 0) {
      clauses.push_back(absl::StrCat(before, Counted(count, noun), after));
    }
  };
  add_count(absl::c_count_if(catalog.skipped(),
                             [](const auto& file) { return file.is_unknown; }),
            "", "file", " could not be read");
  int64_t excess = 0;
  for (const File& file : report.files()) {
    excess += file.excess_channel_events() + file.excess_task_events();
  }
  add_count(excess, "too many names left ", "event", " unread");
  if (absl::c_any_of(report.clock_pairs(), [](const ClockPair& clocks) {
        return clocks.state() != ClockPair::UNCHECKED;
      })) {
    clauses.emplace_back("its clocks disagree");
  }
  if (clauses.empty()) {
    add_count(absl::c_count_if(report.channels(),
                               [](const Channel& channel) {
                                 return channel.has_latency_unseen();
                               }),
              "messages on ", "channel", " could not all be timed");
    add_count(
        absl::c_count_if(report.tasks(),
                         [](const Task& task) { return task.has_unseen(); }),
        "runs of ", "task", " are missing");
  }
  add_count(
      absl::c_count_if(report.files(),
                       [](const File& file) { return file.end_missing(); }),
      "the end is missing from ", "file", ", whose process died or still runs");
  return clauses;
}

}  // namespace

void AddCoverage(const Scope& scope, Report* report) {
  const Coverage& coverage = scope.coverage();
  const TimeSpan range = scope.Covered();
  for (const auto& source : coverage.recordings()) {
    if (!source.span.empty() && !scope.window) {
      Recording* recording = report->add_recordings();
      recording->set_begin_ns(source.span.begin_ns);
      recording->set_end_ns(source.span.end_ns);
    }
  }
  for (int index = 0; index < coverage.process_count(); ++index) {
    for (const fact::BlindSpan& blind : coverage.BlindSpansOf(index)) {
      if (!blind.span.Within(range).empty()) {
        *report->add_blind_spans() = BlindSpanOf(*report, index, blind);
      }
    }
    const Life& life = coverage.LifeOf(index);
    Process* process = report->mutable_processes(index);
    process->set_ending(EndingOf(life));
    process->set_recording(life.recording);
    process->set_restarted(life.is_restarted);
    if (!life.span.empty()) {
      process->set_begin_ns(life.span.begin_ns);
      process->set_end_ns(life.span.end_ns);
    }
    if (coverage.EndedEarly(index) && life.absence.begin_ns < range.end_ns &&
        life.absence.end_ns >= range.begin_ns &&
        !HasLeftLikeATool(life, scope.pairing.events.Of(index))) {
      Stall* end = process->mutable_early_end();
      end->set_at_ns(life.span.end_ns);
      end->set_length_ns(life.absence.length_ns());
      end->set_path(process->path());
    }
  }
}

void AddCompleteness(const Catalog& catalog, const Scope& scope,
                     Report* report) {
  Completeness* completeness = report->mutable_completeness();
  completeness->set_seen_share(SeenShare(scope));
  const std::vector<std::string> missing = WhatIsMissing(catalog, *report);
  completeness->set_complete(missing.empty());

  const int64_t without_meta = absl::c_count_if(
      report->files(), [](const File& file) { return !file.has_meta(); });
  std::string text = "The trace is complete.";
  if (!missing.empty()) {
    text = absl::StrCat(
        "The trace is incomplete: ", absl::StrJoin(missing, "; "), ".");
  } else if (without_meta > 0) {
    text = absl::StrCat("The trace shows no gap, but it has ",
                        Counted(without_meta, "file"),
                        " without a .meta file, where dropped events leave no "
                        "mark.");
  }
  completeness->set_text(text);
}

}  // namespace apollo::cyber::perf
