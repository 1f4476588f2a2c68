#include "cyber/tools/cyber_perf/report/phrases.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

// Containers on different machines may have one hostname.
std::string MachineName(const Process& process, const Process& other) {
  if (process.host().empty()) {
    return "process " + process.label();
  }
  return absl::StrCat(
      "host ", process.host(),
      process.host() == other.host()
          ? absl::StrCat(" (machine ", process.machine_id(), ")")
          : "");
}

// Returns the rest of a sentence on two clocks that are not seen to disagree.
std::string DescribeTie(const ClockPair& clocks) {
  if (clocks.tie() == ClockPair::GIVEN) {
    return " are taken to be as --clock-offset says. Any error in that is in "
           "the latency of each message from one to the other.";
  }
  if (clocks.tie() == ClockPair::LINED_UP) {
    return " differ, and messages go only one way, so nothing shows how long "
           "they take. Loss and the spread of latencies are known, and a "
           "chain's "
           "times lack the shortest delay. Give --clock-offset=HOST=OFFSET, or "
           "record a channel that goes back.";
  }
  if (clocks.if_bounded_case() == ClockPair::IF_BOUNDED_NOT_SET) {
    return " are taken to agree, but no steady traffic both ways shows that "
           "they do. Any offset is in the latency of each message from one to "
           "the other, so no limit on it passes. If PTP keeps them, give "
           "--clock-offset=0.";
  }
  const std::string error =
      absl::StrCat(" A latency between them is off by at most ",
                   FormatDuration(clocks.uncertainty_ns()));
  return clocks.tie() == ClockPair::AGREEING
             ? absl::StrCat(" agree as far as their messages show.", error,
                            ". If PTP keeps them, give --clock-offset=0.")
             : absl::StrCat(
                   " are aligned by messages that go both ways, whose "
                   "shortest delays are taken to be alike.",
                   error, ", however unlike they are.");
}

}  // namespace

const Process& ProcessAt(const Report& report, const std::string& path) {
  for (const Process& process : report.processes()) {
    if (process.path() == path) {
      return process;
    }
  }
  return Process::default_instance();
}

std::string LabelOf(const Report& report, const std::string& path) {
  return ProcessAt(report, path).label();
}

ProcessIndex::ProcessIndex(const Report& report) {
  for (const Process& process : report.processes()) {
    by_path_.emplace(process.path(), &process);
  }
}

const Process& ProcessIndex::At(absl::string_view path) const {
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? *found->second : Process::default_instance();
}

std::string RelativeTime(const Report& report, int64_t stamp_ns) {
  return FormatOffset(stamp_ns - report.origin_ns());
}

std::string SeqAndTime(const Report& report, const Worst& worst) {
  return absl::StrCat("seq ", worst.seq(), " at ",
                      RelativeTime(report, worst.at_ns()));
}

const char* NameOf(BlindSpan::Cause cause) {
  static constexpr const char* kNames[BlindSpan::Cause_ARRAYSIZE] = {
      "dropped events",       "a pause",
      "missing parts",        "a death",
      "damaged files",        "an unusable .meta file",
      "unlisted clock steps", "stamps out of order"};
  return kNames[cause];
}

std::string FullNameOf(const Chain& chain) {
  return absl::StrJoin(chain.channels(), ",");
}

std::string TitleOfPart(const Task& part) {
  return absl::StrCat(part.name(), " in ", part.program());
}

std::vector<TaskRow> TasksApart(const Report& report) {
  std::vector<TaskRow> rows;
  for (const Task& task : report.tasks()) {
    if (task.programs().empty()) {
      rows.push_back({task.name(), &task});
    }
    for (const Task& part : task.programs()) {
      rows.push_back({TitleOfPart(part), &part});
    }
  }
  return rows;
}

std::string Describe(const Report& report, const BlindSpan& blind) {
  const std::string who = "Process " + LabelOf(report, blind.path());
  const std::string when =
      absl::StrCat(" from ", RelativeTime(report, blind.begin_ns()), " to ",
                   RelativeTime(report, blind.end_ns()));
  switch (blind.cause()) {
    case BlindSpan::DROPPED:
      return who + " dropped events" + when +
             ". Raise buffer_mb, or check the disk.";
    case BlindSpan::PAUSED:
      return who + " paused its recording" + when +
             ". Leave that time out with --from and --to.";
    case BlindSpan::MISSING_PARTS:
      return who + " lacks parts of its trace" + when +
             ". Add them, raise max_files, or leave that time out with --from "
             "and --to.";
    case BlindSpan::DEATH:
      return who + " died, and is missing" + when +
             ". Find out why, and record again.";
    case BlindSpan::DAMAGED:
      return who + " has lines or blocks that are bad or missing" + when +
             ". Copy its trace again.";
    case BlindSpan::UNUSABLE_META:
      return who + " may have dropped events" + when +
             ", as its .meta file is unusable. Copy that file again.";
    case BlindSpan::UNLISTED_CLOCK_STEPS:
      return who + " saw more clock steps than its .meta file lists" + when +
             ", so its times are unsure. Let the clock be slewed, not stepped.";
    default:
      return who + " has stamps that go back" + when +
             ", as after a clock step that was not noted. Record again.";
  }
}

std::string Describe(const Report& report, const ClockPair& clocks) {
  const Process& writer = ProcessAt(report, clocks.writer_path());
  const Process& reader = ProcessAt(report, clocks.reader_path());
  const std::string which =
      absl::StrCat("The clocks of ", MachineName(writer, reader), " and ",
                   MachineName(reader, writer));
  switch (clocks.state()) {
    case ClockPair::SKEWED:
      return absl::StrCat(which, " disagree: messages reached process ",
                          reader.label(),
                          " before they were sent, so no latency between the "
                          "two is right. Synchronise the clocks.");
    case ClockPair::APART:
      return absl::StrCat(
          which,
          " seem to disagree by more than the horizon: the receipts of "
          "process ",
          reader.label(),
          " found no sends. Its latency and loss are unknown, and its times do "
          "not line up with the others. Synchronise the clocks, give "
          "--clock-offset=HOST=OFFSET, or raise --horizon.");
    default:
      return which + DescribeTie(clocks);
  }
}

const char* Describe(fact::UntracedSend::Reason reason) {
  switch (reason) {
    case fact::UntracedSend::kNamedInputNotFound:
      return " named an input whose send the trace lacks, and had no chain "
             "time. Trace its writer from the start.";
    case fact::UntracedSend::kFewerCauses:
      return " named no input, unlike others of the same task, and had no "
             "chain time. If that works from a stored copy, add TraceUse().";
    case fact::UntracedSend::kHiddenCauses:
      return " had no causes, or too many to record, and so no chain time. If "
             "a thread of the program's own sends them, use WithCauses().";
    default:
      return " had no traced input within the horizon, and no chain time.";
  }
}

bool HasDiedEarly(const Process& process) {
  return process.has_early_end() && process.ending() != Process::EXITED;
}

std::string DescribeEarlyEnd(const Report& report, const Process& process) {
  const Stall& end = process.early_end();
  const char* what = process.ending() == Process::EXITED ? " ended at "
                     : process.ending() == Process::UNKNOWN
                         ? " ended or hung at "
                         : " died at ";
  std::string text = absl::StrCat(
      "Process ", process.label(), what, RelativeTime(report, end.at_ns()),
      process.restarted() ? ", and ran again after "
                          : ", while the others went on for ",
      FormatDuration(end.length_ns()), ".");
  std::vector<std::string> silent;
  for (const Channel& channel : report.channels()) {
    if (channel.silence().path() == process.path()) {
      silent.push_back(channel.name());
    }
  }
  if (!silent.empty()) {
    const int64_t others = static_cast<int64_t>(silent.size()) - 1;
    absl::StrAppend(
        &text, " ", silent[0],
        others > 0 ? " and " + Counted(others, "other channel") : "",
        " fell silent with it.");
  }
  return process.ending() == Process::UNCLOSED
             ? text + " The end of its trace is missing."
             : text;
}

std::vector<StallNote> DescribeStalls(const Report& report) {
  const ProcessIndex processes(report);
  std::vector<StallNote> notes;
  const auto note = [&](const std::string& subject, const Stall& stall,
                        absl::string_view what, absl::string_view rest) {
    if (stall.length_ns() > 0) {
      notes.push_back(
          {subject, stall.length_ns(),
           absl::StrCat(subject, " ", what, " at ",
                        RelativeTime(report, stall.at_ns()), rest, " process ",
                        processes.LabelOf(stall.path()), " went on for ",
                        FormatDuration(stall.length_ns()), ".")});
    }
  };
  for (const Channel& channel : report.channels()) {
    if (const Stall& silence = channel.silence();
        silence.length_ns() > 0 &&
        processes.At(silence.path()).has_early_end()) {
      notes.push_back(
          {channel.name(), silence.length_ns(),
           absl::StrCat(channel.name(), " fell silent at ",
                        RelativeTime(report, silence.at_ns()), " for ",
                        FormatDuration(silence.length_ns()), ", and process ",
                        processes.LabelOf(silence.path()), " ended early."),
           /*is_of_early_end=*/true});
    } else {
      note(channel.name(), silence, "fell silent", ", while");
    }
    note(channel.name(), channel.deaf_start(), "got a reader",
         " that received nothing, while the sends and its");
    for (const Reader& reader : channel.readers()) {
      note(channel.name(), reader.silence(), "stopped reaching a reader",
           ", while the sends and its");
    }
    for (const Consumer& consumer : channel.consumers()) {
      note(channel.name(), consumer.stall(),
           "stopped getting callbacks in " + consumer.name(),
           ", while its messages and");
    }
  }
  for (const auto& [title, task] : TasksApart(report)) {
    note(title, task->unfinished_run(), "began a run",
         " that never ended, while");
    note(title, task->unfinished_wait(), "was woken", " and never ran, while");
  }
  absl::c_stable_sort(notes, [](const StallNote& a, const StallNote& b) {
    return a.length_ns > b.length_ns;
  });
  return notes;
}

}  // namespace apollo::cyber::perf
