#include "cyber/tools/cyber_perf/report/cause_phrases.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

using absl::StrCat;

constexpr char kWhatAStopIs[] =
    "none of its threads ran, as after SIGSTOP, under a debugger or in a "
    "frozen container";

// Returns "" for an empty clause. A name keeps its case, so one that begins a
// sentence must be preceded by what it is the name of.
std::string Sentence(std::string clause) {
  if (clause.empty()) {
    return clause;
  }
  clause[0] = absl::ascii_toupper(clause[0]);
  return clause + ".";
}

std::string ProcessName(const Report& report, int process) {
  return "process " + report.processes(process).label();
}

// `title` is put before a name that would otherwise begin a sentence.
std::string ActorOf(const TracedStep& step, absl::string_view title) {
  if (step.key.phase == Phase::kWorker) {
    return step.task.empty()
               ? StrCat("the worker thread that sends ", step.channel)
               : StrCat("a worker thread of ", step.task);
  }
  if (!step.task.empty()) {
    return StrCat(title, step.task);
  }
  return step.key.phase == Phase::kReader
             ? StrCat("a reader of ", step.channel)
             : StrCat("the sender of ", step.channel);
}

// Returns a clause that " for 5 ms" can follow.
std::string Doing(const Report& report, const TracedStep& step,
                  absl::string_view title) {
  const std::string actor = ActorOf(step, title);
  switch (step.key.kind) {
    case StepKind::kTransport:
      return StrCat("the message on ", step.channel, " was in transport to ",
                    ProcessName(report, step.process));
    case StepKind::kNextTick:
      return "the message waited for the next call of " + ActorOf(step, "");
    case StepKind::kOverrun:
      return actor + " waited for its earlier calls to end";
    case StepKind::kQueue:
      return "the message waited in the queue of " + ActorOf(step, "");
    case StepKind::kProcessor:
      return actor + " waited for a processor";
    case StepKind::kWorker:
      return StrCat("the work of ", ActorOf(step, ""),
                    " waited for a worker thread");
    case StepKind::kComputing:
      return actor + " computed";
    case StepKind::kPreempted:
      return actor + " was preempted";
    case StepKind::kBlocked:
      return actor + " was blocked";
    case StepKind::kOffCpu:
      return actor + " was preempted or blocked";
    case StepKind::kRunning:
      return actor + " ran";
    case StepKind::kService:
      return StrCat(actor, " waited for service",
                    step.evidence.service.empty() ? "s" : " ",
                    step.evidence.service);
    case StepKind::kSuspended:
      return actor + " was suspended";
    case StepKind::kStopped:
      return ProcessName(report, step.process) + " was stopped";
    case StepKind::kUndivided:
      break;
  }
  return actor +
         (step.evidence.is_unseen_wait ? " waited" : " had the message");
}

// Returns "a for 5 ms and b in process c for 2 ms".
std::string ListHolders(const Report& report, const TracedStep& step) {
  std::vector<std::string> parts;
  for (const auto& [name, process, held_ns] : step.evidence.holders.tasks) {
    const bool is_own = name == step.task && process == step.process;
    parts.push_back(StrCat(
        !is_own                              ? ""
        : step.key.kind == StepKind::kWorker ? "earlier jobs of "
                                             : "another thread of ",
        name,
        process == step.process ? "" : " in " + ProcessName(report, process),
        " for ", FormatDuration(held_ns)));
  }
  const std::string last = parts.back();
  parts.pop_back();
  return parts.empty() ? last
                       : StrCat(absl::StrJoin(parts, ", "), " and ", last);
}

std::string WhoHeld(const Report& report, const TracedStep& step,
                    const std::string& what) {
  int64_t rest_ns = step.length_ns;
  for (const Holders::Task& task : step.evidence.holders.tasks) {
    rest_ns -= task.held_ns;
  }
  const char* const others =
      rest_ns > step.length_ns / 4 ? ", among others" : "";
  switch (step.evidence.holders.certainty) {
    case Holders::kCertain:
      return StrCat(what, " was held by ", ListHolders(report, step), others);
    case Holders::kProbable:
      return StrCat(what, " was probably held by ", ListHolders(report, step),
                    others);
    case Holders::kPossible:
      return StrCat("no traced task is known to have held ", what,
                    ", but it may have been ", ListHolders(report, step));
    case Holders::kUntraced:
      if (!step.evidence.holders.tasks.empty()) {
        return StrCat("no traced task held ", what,
                      " for most of that, apart from ",
                      ListHolders(report, step));
      }
      return StrCat("no traced task held ", what,
                    step.key.kind == StepKind::kPreempted
                        ? ", so it was an untraced thread, another program or "
                          "a hypervisor"
                        : ", so it ran untraced work, or its thread did not "
                          "run, as on a busy machine or in a stopped process");
    case Holders::kUnknown:
      break;
  }
  return "the trace does not show who held " + what;
}

std::string WhyBlocked(const Report& report, const TracedStep& step) {
  const Evidence& evidence = step.evidence;
  const std::string faults =
      evidence.major_faults == 0
          ? ""
          : "it had " + Counted(evidence.major_faults, "major page fault");
  const auto seen = [&](absl::string_view what) {
    return StrCat("it was seen ", what, faults.empty() ? "" : ", and ", faults);
  };
  switch (evidence.blocked_on) {
    case event::BlockedOn::LOCK:
      return seen(
                 "waiting for another thread, on a mutex, a condition or a "
                 "future") +
             (evidence.holders.tasks.empty()
                  ? ""
                  : "; meanwhile there was a run of " +
                        ListHolders(report, step));
    case event::BlockedOn::SLEEP:
      return seen("in a sleep");
    case event::BlockedOn::IO:
      return seen("waiting for a file, a socket or a device");
    case event::BlockedOn::UNKNOWN:
      break;
  }
  return faults.empty() ? "it needed no CPU, as when waiting for a mutex, in a "
                          "sleep or for I/O"
                        : faults;
}

std::string Background(const Report& report, const TracedStep& step);

// Tells of the call that a step waited for.
std::string WhatWasAhead(const Report& report, const TracedStep& step,
                         absl::string_view where) {
  const TracedStep* const ahead = step.evidence.ahead.get();
  if (ahead == nullptr) {
    return "";
  }
  const std::string more = Background(report, *ahead);
  return StrCat(where, DescribeStep(report, *ahead), more.empty() ? "" : "; ",
                more);
}

// Returns a clause with what else is known of a step, or "".
std::string Background(const Report& report, const TracedStep& step) {
  const Evidence& evidence = step.evidence;
  switch (step.key.kind) {
    case StepKind::kTransport:
      return evidence.stages
                 ? StrCat("most of that was between ",
                          StageName(evidence.stages->first), " and ",
                          StageName(evidence.stages->second))
                 : "";
    case StepKind::kNextTick:
      return evidence.period_ns > 0 ? "its calls usually come every " +
                                          FormatDuration(evidence.period_ns)
                                    : "";
    case StepKind::kOverrun:
    case StepKind::kQueue:
      return WhatWasAhead(report, step,
                          evidence.calls_ahead > 1
                              ? "in the longest of those calls, "
                              : "in the call before, ");
    case StepKind::kService:
      return WhatWasAhead(report, step, "in the server, ");
    case StepKind::kProcessor:
      return WhoHeld(report, step,
                     evidence.processor >= 0
                         ? StrCat("processor ", evidence.processor)
                         : "the processor");
    case StepKind::kWorker:
      return WhoHeld(report, step, "the worker");
    case StepKind::kPreempted:
      return WhoHeld(
          report, step,
          evidence.cpu >= 0 ? StrCat("CPU ", evidence.cpu) : "its CPU");
    case StepKind::kBlocked:
      return WhyBlocked(report, step);
    case StepKind::kOffCpu:
      return "the recorder could not tell which, as /proc has no schedstat "
             "file or `ulimit -n` is too low for so many threads";
    case StepKind::kRunning:
      return "the trace does not show whether it computed, was preempted or "
             "was blocked, which CYBER_PERF=full records";
    case StepKind::kUndivided:
      if (evidence.is_unseen_wait) {
        return "it is not known for what, as events are missing there or the "
               "wait needs a higher --horizon";
      }
      return "the trace does not show whether it waited or worked, which "
             "CYBER_PERF=full records in an instrumented fork";
    case StepKind::kSuspended:
      return "its coroutine gave up the processor, to sleep or to wait";
    case StepKind::kStopped:
      return kWhatAStopIs;
    case StepKind::kComputing:
      break;
  }
  return "";
}

std::string InSpan(const TracedStep& step) {
  return step.evidence.span.empty()
             ? ""
             : StrCat(", mostly in ", step.evidence.span);
}

std::string Overran(const TracedStep& step, absl::string_view title) {
  return ActorOf(step, title) + " overran its period";
}

// A queue is a backlog only if the task was seen at its earlier messages.
bool IsBacklog(const TracedStep& step) {
  return step.key.kind == StepKind::kQueue && step.evidence.calls_ahead > 0;
}

Cause CauseIn(const Process& process, Step::Kind kind, const Stall& stall,
              const std::string& text) {
  Cause cause;
  cause.set_kind(kind);
  cause.set_stage(process.label());
  cause.set_path(process.path());
  cause.set_cost_ns(stall.length_ns());
  cause.set_text(text);
  return cause;
}

}  // namespace

std::string StageOf(const TracedStep& step) {
  return std::string(step.task.empty() ? step.channel : step.task);
}

std::string NameCause(const Report& report, const TracedStep& step,
                      StepKind kind) {
  if (kind == StepKind::kOverrun) {
    return Overran(step, "");
  }
  if (IsBacklog(step)) {
    return ActorOf(step, "") + " had a backlog";
  }
  const bool is_ordinary =
      kind == StepKind::kComputing || kind == StepKind::kRunning ||
      kind == StepKind::kUndivided || kind == StepKind::kTransport;
  return Doing(report, step, "") + (is_ordinary ? " for longer" : "");
}

std::string DescribeStep(const Report& report, const TracedStep& step) {
  return StrCat(Doing(report, step, ""), " for ",
                FormatDuration(step.length_ns), InSpan(step));
}

std::string DescribeCause(const Report& report, const TracedStep& step,
                          const Verdict& verdict) {
  const Evidence& evidence = step.evidence;
  const std::string time =
      StrCat(" for ", FormatDuration(step.length_ns), " (usually ",
             step.usual_ns == 0 ? "not at all" : FormatDuration(step.usual_ns),
             ")", InSpan(step));
  const std::string period =
      evidence.period_ns > 0 ? " of " + FormatDuration(evidence.period_ns) : "";
  std::string what = Doing(report, step, "task ") + time;
  if (IsBacklog(step)) {
    what = StrCat(ActorOf(step, "task "),
                  " had a backlog: the message waited in its queue", time,
                  ", behind ", Counted(evidence.calls_ahead, "earlier call"));
  } else if (step.key.kind == StepKind::kOverrun) {
    what = StrCat(Overran(step, "timer "), period,
                  ", and that held up its next call", time);
  } else if (verdict.kind == StepKind::kOverrun) {
    what = StrCat(Overran(step, "timer "), period, ": in a call of ",
                  FormatDuration(evidence.overrun_call_ns), ", it ",
                  step.key.kind == StepKind::kComputing ? "computed" : "ran",
                  time);
  } else if (evidence.overrun_call_ns > 0) {
    absl::StrAppend(&what, ", and overran its period", period);
  }
  if (verdict.backlog_ns > 0) {
    absl::StrAppend(&what, ", after ", FormatDuration(verdict.backlog_ns),
                    " in its queue behind calls that were preempted too");
  }
  const std::string background = Sentence(Background(report, step));
  return StrCat(Sentence(what), background.empty() ? "" : " ", background);
}

Cause CauseOfEarlyEnd(const Report& report, const Process& process) {
  return CauseIn(process, Step::DIED, process.early_end(),
                 DescribeEarlyEnd(report, process));
}

Cause CauseOfStop(const Report& report, const Process& process) {
  const Stall& stop = process.longest_stop();
  return CauseIn(
      process, Step::STOPPED, stop,
      StrCat("Process ", process.label(), " was stopped for at least ",
             FormatDuration(stop.length_ns()), " at ",
             RelativeTime(report, stop.at_ns()),
             process.stops() > 1
                 ? StrCat(", the longest of ", process.stops(), " stops")
                 : "",
             ". ", Sentence(kWhatAStopIs)));
}

}  // namespace apollo::cyber::perf
