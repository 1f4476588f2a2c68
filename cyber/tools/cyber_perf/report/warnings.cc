#include "cyber/tools/cyber_perf/report/warnings.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/pairer.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxOfAKind = 10;
constexpr int64_t kNotableRunNs = 1'000'000;

// The report lists warnings in this order.
enum Kind {
  kClocksDisagree,
  kClockCorrection,
  kEarlyEnd,
  kRecordings,
  kSkippedFile,
  kUnusableMeta,
  kUnreadRest,
  kDroppedEvents,
  kMissingPart,
  kPause,
  kTooManyNames,
  kOmitted,
  kEditedFile,
  kBadLines,
  kTruncated,
  kUnknownEvents,
  kClockStep,
  kDisorder,
  kStall,
  kNegativeLatency,
  kLatencySpread,
  kUnrecordedSends,
  kMaybeLost,
  kUnpaired,
  kWriterNotTraced,
  kCloseCalls,
  kRepeatedDispatch,
  kDuplicates,
  kStrayStages,
  kUnmatchedSwaps,
  kUntimedRuns,
  kUnnamedEvents,
  kMaybeSkipped,
  kOmittedCauses,
  kServiceEstimate,
  kMoreWays,
  kChainEstimate,
  kChainUnpaired,
  kLateStart,
  kSeveralClocks,
};

const char* TopicOf(Kind kind) {
  switch (kind) {
    case kClocksDisagree:
      return "clocks that disagree";
    case kClockCorrection:
      return "corrected clocks";
    case kLatencySpread:
      return "unknown latencies";
    case kEarlyEnd:
      return "early ends";
    case kRecordings:
      return "several recordings";
    case kSkippedFile:
      return "skipped files";
    case kUnusableMeta:
      return "unusable .meta files";
    case kUnreadRest:
      return "files read in part";
    case kDroppedEvents:
      return "dropped events";
    case kMissingPart:
      return "missing parts";
    case kPause:
      return "pauses";
    case kTooManyNames:
      return "too many names";
    case kOmitted:
      return "full .meta files";
    case kEditedFile:
      return "edited files";
    case kBadLines:
      return "damaged files";
    case kTruncated:
      return "truncated files";
    case kUnknownEvents:
      return "unknown events";
    case kClockStep:
      return "clock steps";
    case kDisorder:
      return "stamps out of order";
    case kStall:
      return "stalls";
    case kNegativeLatency:
      return "negative latencies";
    case kUnrecordedSends:
      return "unrecorded sends";
    case kMaybeLost:
      return "possible loss";
    case kUnpaired:
      return "receipts without a send";
    case kWriterNotTraced:
      return "untraced writers";
    case kCloseCalls:
      return "unsure pairing";
    case kRepeatedDispatch:
      return "repeated receipts";
    case kDuplicates:
      return "duplicates";
    case kStrayStages:
      return "stray stages";
    case kUnmatchedSwaps:
      return "unmatched swaps";
    case kUntimedRuns:
      return "untimed runs";
    case kUnnamedEvents:
      return "unnamed events";
    case kMaybeSkipped:
      return "possible skips";
    case kOmittedCauses:
      return "unrecorded causes";
    case kServiceEstimate:
      return "estimated round trips";
    case kMoreWays:
      return "ways not followed";
    case kChainEstimate:
      return "estimated hops";
    case kChainUnpaired:
      return "outputs without an input";
    case kLateStart:
      return "late starts and quiet ends";
    case kSeveralClocks:
      return "unchecked clocks";
  }
  return "";
}

Kind KindOf(const ClockPair& clocks) {
  if (clocks.state() != ClockPair::UNCHECKED) {
    return kClocksDisagree;
  }
  const bool is_corrected = clocks.tie() == ClockPair::ESTIMATED ||
                            clocks.tie() == ClockPair::LINED_UP;
  return is_corrected ? kClockCorrection : kSeveralClocks;
}

std::string CauseOf(fact::Link::Uncertainty uncertainty, const Hop& hop) {
  const std::string newest =
      " Each is tied to the newest input that it can have had, so the true "
      "time may be far higher.";
  switch (uncertainty) {
    case fact::Link::kOutOfStep:
      return "there are no scheduler events, and inputs and outputs do not "
             "alternate." +
             newest;
    case fact::Link::kBacklog:
      return hop.task() +
             " fell behind its input, and the trace does not show which "
             "messages it skipped." +
             newest;
    case fact::Link::kOtherThread:
      return "no task's runs account for the sends, which may come from a "
             "worker thread." +
             newest;
    case fact::Link::kUnclearJob:
      return "the jobs that send overlap, queue up or sleep." + newest;
    case fact::Link::kSeveralSenders:
      return "several tasks or writers send on the channel, and the trace does "
             "not show which outputs belong to this chain. Times may be too "
             "high or too low.";
    case fact::Link::kOtherChannel:
      return hop.task() +
             " may work from another channel, and the trace does not show "
             "which message on this one it took, if any. Times may be too high "
             "or too low; record with CYBER_PERF=full.";
    case fact::Link::kNotAmongCauses:
      return "their recorded causes have no message on " + hop.from() +
             ". If they rest on a stored copy of one, or a thread of the "
             "program's own sends them, add TraceUse() or WithCauses() there. "
             "Times may be too high or too low.";
    default:
      return "their inputs lie beyond the horizon or before a blind span, so "
             "they have no time.";
  }
}

// A crash that makes a supervisor stop everything is no early end.
bool DiedAmongExits(const Process& process, const Report& report) {
  const bool has_died = process.ending() == Process::RECOVERED ||
                        process.ending() == Process::UNCLOSED;
  return has_died && !report.recordings().empty() &&
         process.end_ns() <= report.end_ns() &&
         process.end_ns() >= report.begin_ns() &&
         absl::c_any_of(report.processes(), [&](const Process& other) {
           return other.ending() == Process::EXITED &&
                  other.recording() == process.recording() &&
                  other.end_ns() >= process.end_ns();
         });
}

class Warnings {
 public:
  explicit Warnings(const Scope& scope)
      : horizon_ns_(scope.pairing.horizon_ns), is_live_(scope.window) {}

  template <typename... Pieces>
  void Add(Kind kind, const Pieces&... pieces) {
    // Several chains may share a hop.
    if (std::string text = absl::StrCat(pieces...);
        known_.insert(text).second) {
      texts_[kind].push_back(std::move(text));
    }
  }

  void OfFiles(const Merger& merger) {
    const Catalog& catalog = merger.catalog();
    for (const SkippedFile& skipped : catalog.skipped()) {
      Add(kSkippedFile, "Skipped ", skipped.text, ".");
    }
    for (const TraceProcess& process : catalog.processes()) {
      for (const TraceFile& part : process.parts) {
        OfFile(part, merger.TallyOf(part));
      }
      OfMissingParts(process);
    }
  }

  void OfMissingParts(const TraceProcess& process) {
    const std::optional<Meta>& first = process.parts.front().meta;
    const std::optional<Meta>& last = process.parts.back().meta;
    if (!first || !last) {
      return;
    }
    const auto lacks = [&](const auto&... what) {
      Add(kMissingPart, process.path, ": the trace of this process lacks ",
          what...);
    };
    if (const int64_t missing = int64_t{last->part} - first->part + 1 -
                                static_cast<int64_t>(process.parts.size());
        missing > 0) {
      lacks(Counted(missing, "part"),
            " in its middle. Nothing is measured across the hole.");
    }
    // A live view needs only the newest parts.
    if (first->part > 0 && !is_live_) {
      lacks(first->part == 1
                ? "its first part, which is"
                : absl::StrCat("its first ", first->part, " parts (0 to ",
                               first->part - 1, "), which are"),
            " gone or rotated away. Figures cover only the time that is left.");
    }
    if (last->continued && !is_live_) {
      lacks("the parts after part ", last->part,
            ". Figures cover only the time that is left.");
    }
  }

  void OfProcesses(const Report& report, const Scope& scope) {
    for (const ClockCorrection& correction : report.clock_corrections()) {
      Add(kClockCorrection, Describe(correction));
    }
    bool clocks_are_apart = false;
    for (const ClockPair& clocks : report.clock_pairs()) {
      clocks_are_apart |= clocks.state() == ClockPair::APART;
      Add(KindOf(clocks), Describe(report, clocks));
    }
    for (int index = 0; index < report.processes_size(); ++index) {
      const Process& process = report.processes(index);
      if (process.has_early_end()) {
        Add(kEarlyEnd, DescribeEarlyEnd(report, process));
      } else if (DiedAmongExits(process, report)) {
        Add(kEarlyEnd, "Process ", process.label(), " died at ",
            RelativeTime(report, process.end_ns()),
            ", as the others were stopping.");
      } else if (process.ending() == Process::UNKNOWN &&
                 scope.coverage().EndedEarly(index) &&
                 scope.InRange(process.end_ns())) {
        Add(kEarlyEnd, "The trace of process ", process.label(), " stops at ",
            RelativeTime(report, process.end_ns()),
            ". It only listened, so it is taken to have left; without a .meta "
            "file, a death or a deaf reader looks the same.");
      }
    }
    for (const BlindSpan& blind : report.blind_spans()) {
      if (blind.cause() == BlindSpan::PAUSED) {
        Add(kPause, Describe(report, blind));
      }
    }
    // A clock that is far off makes one recording look like two.
    if (report.recordings_size() > 1 && !clocks_are_apart) {
      Add(kRecordings, "These traces are ",
          Counted(report.recordings_size(), "recording"),
          ": no process lived from ",
          RelativeTime(report, report.recordings(0).end_ns()), " to ",
          RelativeTime(report, report.recordings(1).begin_ns()),
          ". Figures cover them all, but not the time between them; --from and "
          "--to can pick one.");
    }
  }

  void OfFile(const TraceFile& file, const FileTally& tally) {
    const std::string path = Printable(file.path);
    if (const std::optional<ArchiveDefect>& defect = file.archive_defect) {
      Add(kUnreadRest, path, ": ", defect->text,
          defect->is_cut ? ". What followed is not seen."
                         : ". Events may be missing, and those that it gave "
                           "may be wrong.",
          " Copy it again.");
    }
    if (file.is_piped && !file.meta) {
      Add(kUnusableMeta, path,
          " is a pipe, and so has no .meta file. Any dropped events, pauses, "
          "clock steps and marks are unknown. To see them, give the file or "
          "its directory.");
    }
    if (!tally.status.ok()) {
      Add(kUnreadRest, path, ": reading stopped after ",
          Counted(tally.events, "event"), " (", tally.status.message(), ").");
    }
    if (tally.bad_lines > 0) {
      Add(kBadLines, path, ": skipped ", Counted(tally.bad_lines, "bad line"),
          ", the first at line ", tally.first_bad_line,
          ". A message whose receipt was among them looks lost.");
    }
    if (tally.damaged_places > (tally.ends_in_damage ? 1 : 0)) {
      Add(kBadLines, path, ": skipped damaged or missing blocks in ",
          Counted(tally.damaged_places, "place"), " (",
          Counted(tally.damaged_bytes, "byte"), "), the first at byte ",
          tally.first_damaged_byte, ". The time that they held is not seen.");
    }
    if (tally.ends_in_damage) {
      Add(kTruncated, path,
          " is truncated: its last block is cut or damaged, and is ignored.");
    } else if (tally.truncated) {
      Add(kTruncated, path,
          " is truncated: its last line has no newline, and is ignored.");
    }
    if (tally.unknown_events > 0) {
      Add(kUnknownEvents, path, ": skipped ",
          Counted(tally.unknown_events, "event"), " of an unknown kind or id.");
    }
    if (tally.step_back_ns > FileTally::kSuspectStepBackNs) {
      Add(kDisorder, path, ": stamps go back by ",
          FormatDuration(tally.step_back_ns), " at line ", tally.step_back_line,
          ". If the clock was stepped there, times around it are wrong; "
          "--from and --to can leave them out.");
    }
    AddCount(kDisorder, path, tally.late_events, "line", " lay more than ",
             Counted(kReorderEvents, "line"),
             " out of stamp order, too far to be sorted. Periods and runs "
             "around them may be wrong.");

    if (!file.meta_status.ok()) {
      Add(kUnusableMeta, Printable(file.meta_path()), " is ignored (",
          file.meta_status.message(),
          "), so dropped events, clock steps and marks are unknown for its "
          "trace.");
    }
    if (file.meta && file.meta->dropped > 0) {
      Add(kDroppedEvents, path, ": the recorder dropped ",
          file.meta->closed ? "" : "at least ",
          Counted(file.meta->dropped, "event"),
          ", so counts are too low. These are not lost messages. Raise "
          "buffer_mb, or check the disk.");
    }
    AddCount(kTooManyNames, path,
             tally.excess_channel_events + tally.excess_task_events, "event",
             " went unread, because its process passes the limit of ",
             Counted(kMaxNamesPerProcess, "name"),
             ". Does the program put a counter or a time into a name?");
    AddCount(kTooManyNames, path, tally.missing_variants, "event",
             " lost their writer id or their reader's name, because the "
             "process has too many of those. Skips and chains may be wrong.");
    if (file.meta) {
      AddCount(kOmitted, path, file.meta->steps_omitted, "clock step",
               " found no room in the .meta file, and cannot be corrected. Any "
               "time in this file may be wrong.");
      AddCount(kOmitted, path, file.meta->marks_omitted, "mark",
               " found no room in the .meta file, and cannot be shown.");
    }
    if (file.meta && tally.read_from_start_to_end &&
        file.meta->written > tally.events) {
      Add(kEditedFile, path, " has ", Counted(tally.events, "event"),
          " of the ", FormatCount(*file.meta->written),
          " that its .meta file counts: it was cut or edited.");
    }
  }

  void OfClockSteps(const Report& report) {
    const bool all_have_meta = absl::c_all_of(
        report.files(), [](const File& file) { return file.has_meta(); });
    for (const ClockStep& step : report.clock_steps()) {
      Add(kClockStep, "A clock step of ", FormatDuration(step.step_ns()),
          " at ", RelativeTime(report, step.at_ns()),
          " is kept out of all figures: earlier stamps are moved by it.",
          all_have_meta ? ""
                        : " Traces without a .meta file cannot be corrected.");
    }
  }

  void OfChannel(const Report& report, const Channel& channel,
                 const ChannelFigures& figures) {
    const std::string& name = channel.name();
    AddCount(kNegativeLatency, name, channel.negative_latencies(), "message",
             " had a negative latency, down to ",
             FormatDuration(channel.latency().min_ns()),
             ". The reader's clock is behind the writer's, so each of its "
             "latencies is too low by that skew.");
    if (const Distribution& spread = channel.latency_spread();
        spread.count() > 0) {
      Add(kLatencySpread, name,
          ": its latency is unknown, as the clocks differ. Its messages took ",
          FormatDuration(spread.p50_ns()),
          " longer than the fastest as a rule, and ",
          FormatDuration(spread.max_ns()), " at worst.");
    }
    const auto append_label = [&](std::string* out, int process) {
      *out += report.processes(process).label();
    };
    const absl::Span<const int> writers = figures.sends().processes();
    AddCount(
        kUnrecordedSends, name, channel.unrecorded_sends(), "send",
        " left a gap in the writer's seq: the recorder dropped or skipped "
        "those "
        "events. They count as neither sent nor lost. Other events of process ",
        absl::StrJoin(writers.subspan(0, kMaxOfAKind), " or ", append_label),
        " may be missing too.");
    AddCount(kMaybeLost, name, channel.maybe_lost(), "message",
             " had no receipt where a reader's events are missing or could not "
             "be paired. The trace cannot tell if they were lost.");
    AddCount(kCloseCalls, name, channel.close_calls(), "receipt",
             " fitted two sends of the same seq nearly as well, and were "
             "paired in order. Latencies may be swapped between writers.");
    AddCount(
        kRepeatedDispatch, name, figures.counts().repeated_receipts, "receipt",
        " repeated one just before it, as when a process reads a channel as "
        "two types. Each message counts once.");
    for (const Consumer& consumer : channel.consumers()) {
      AddCount(kMaybeSkipped, name, consumer.maybe_skipped(), "message",
               " had no callback in ", consumer.name(),
               ", where events are missing or a seq came twice. The trace "
               "cannot tell if they "
               "were skipped.");
    }
    for (const auto& [consumer, named] : figures.consumers().by_name()) {
      AddCount(kCloseCalls, name, named.counts.guessed_callbacks, "callback",
               " of ", consumer,
               " fitted two messages of the same seq. Its queue times, and "
               "chains through it, may be wrong.");
    }
    AddCount(kDuplicates, name, channel.duplicates(), "duplicate",
             " arrived. Duplicates count towards neither latency nor loss.");
    if (channel.has_late_start()) {
      Add(kLateStart, name, " began ",
          FormatDuration(channel.late_start().length_ns()),
          " after its recording did. Its rate and period leave that time out.");
    }
    if (channel.has_open_period() && !channel.has_silence() &&
        channel.period().count() > 0) {
      Add(kLateStart, name, " had no message in its recording's last ",
          FormatDuration(channel.open_period().length_ns()),
          ". Its rate and period leave that time out.");
    }
    AddCount(kStrayStages, name, figures.counts().stray_stages, "message",
             " had late stages but no DISPATCH, which was dropped or lies "
             "outside the trace or the horizon. Those stages are ignored.");

    if (!figures.sends().empty()) {
      AddCount(kUnpaired, name, channel.unpaired(), "receipt",
               " had no send within the horizon of ",
               FormatDuration(horizon_ns_),
               figures.closed_sends_early() ? ", or none still in memory" : "",
               ", and so no latency. The send was dropped or not traced, the "
               "clocks disagree, or "
               "--horizon is too short.");
      return;
    }
    int64_t skipped = 0;
    for (const ReaderFigures& reader : figures.readers()) {
      skipped = SaturatingAdd(skipped, reader.seq_gaps.skipped());
    }
    AddCount(kWriterNotTraced, name, channel.unpaired(), "receipt",
             " but no send: the writer was not traced, so latency and loss are "
             "unknown.",
             skipped > 0 ? absl::StrCat(" The receipts skip ",
                                        Counted(skipped, "seq number"), ".")
                         : "");
  }

  void OfTask(const std::string& title, const Task& task) {
    AddCount(kUnmatchedSwaps, title, task.unmatched_swaps(), "unmatched swap",
             " (a SWAP_OUT without its SWAP_IN, or the reverse). The trace "
             "begins within a run, or events were dropped; such runs are left "
             "out.");
    AddCount(kUntimedRuns, title, task.runs() - task.run_time().count(), "run",
             " fell where events were dropped, and could not be timed. The "
             "task's load is that of the time that was seen.");
    if (task.open_run().length_ns() >
            std::max(task.run_time().max_ns(), kNotableRunNs) &&
        !task.has_unfinished_run() && !is_live_) {
      Add(kUntimedRuns, title, ": a run had lasted ",
          FormatDuration(task.open_run().length_ns()),
          " when the trace ended, and is in no figure.");
    }
  }

  void OfFlows(const Report& report, const FlowFigures& flows) {
    for (const auto& [channel, sends] : flows.sends_omitting_causes()) {
      AddCount(kOmittedCauses, channel, sends, "message",
               " had more causes than could be recorded, so edges and links "
               "to the channel may be missing.");
    }
    for (const Service& service : report.services()) {
      if (service.estimated()) {
        Add(kServiceEstimate, "Service ", service.name(),
            " has several clients, which only the compact format tells apart. "
            "Its round trip is an estimate; record with CYBER_PERF=full.");
      }
    }
  }

  void OfPlan(const ChainPlan& plan) {
    for (const PlannedChain& chain : plan) {
      if (chain.has_more_ways) {
        Add(kMoreWays, "Chain ", chain.requested, " has more ways than the ",
            ChannelGraph::kMaxWays,
            " that are followed. Name a channel between its ends.");
      }
    }
  }

  void OfHop(const Hop& hop, const HopFigures& figures) {
    const std::string subject =
        absl::StrCat("Chain hop ", hop.from(), " -> ", hop.to());
    for (const auto& [uncertainty, outputs] : figures.outputs_by_uncertainty) {
      Add(kChainEstimate, subject, " is an estimate for ",
          Counted(outputs, "output"), ": ", CauseOf(uncertainty, hop));
    }
    if (hop.estimated() && figures.outputs_by_uncertainty.empty()) {
      Add(kChainEstimate, subject,
          " is an estimate: ", CauseOf(fact::Link::kSeveralSenders, hop));
    } else if (!hop.estimated() && figures.HasOutputsWithoutRun()) {
      Add(kChainEstimate, subject,
          ": no scheduler events show the run that sent an output, so it is "
          "tied to the newest input before it, and times are a lower bound. "
          "Inputs and outputs alternate, so no message waited behind another.");
    }
    int64_t not_found = hop.unpaired_outputs() - figures.foreign_outputs;
    for (const auto& [reason, outputs] : figures.untraced_by_reason) {
      not_found -= outputs;
      if (reason != fact::UntracedSend::kOtherCauses) {
        AddCount(kChainUnpaired, subject, outputs, "output", Describe(reason));
      }
    }
    if (figures.has_inputs) {
      AddCount(kChainUnpaired, subject, not_found, "output",
               Describe(fact::UntracedSend::kInputNotFound));
    } else {
      Add(kChainUnpaired, subject,
          ": no traced process both reads the first and sends on the second.");
    }
  }

  // Writes only the first few of each kind, so that none hides the rest.
  void WriteTo(Report* report) const {
    for (const auto& [kind, texts] : texts_) {
      WarningGroup* group = report->add_warning_groups();
      group->set_topic(TopicOf(kind));
      *group->mutable_texts() = {texts.begin(), texts.end()};
      group->set_listed(static_cast<int>(std::min(texts.size(), kMaxOfAKind)));
      for (int i = 0; i < group->listed(); ++i) {
        report->add_warnings(texts[i]);
      }
      if (texts.size() > kMaxOfAKind) {
        const auto more = static_cast<int64_t>(texts.size() - kMaxOfAKind);
        absl::StrAppend(&*report->mutable_warnings()->rbegin(), " (And ",
                        FormatCount(more), " more like this.)");
      }
    }
  }

 private:
  // Adds "`subject`: 3 `noun`s`rest`", unless the count is 0.
  template <typename... Pieces>
  void AddCount(Kind kind, absl::string_view subject, int64_t count,
                absl::string_view noun, const Pieces&... rest) {
    if (count > 0) {
      Add(kind, subject, ": ", Counted(count, noun), rest...);
    }
  }

  const int64_t horizon_ns_;
  const bool is_live_;
  std::map<Kind, std::vector<std::string>> texts_;
  std::set<std::string> known_;
};

}  // namespace

void AddWarnings(const Merger& merger, const Figures& figures,
                 const ChainPlan& plan, bool has_unnamed,
                 const std::vector<StallNote>& stalls, Report* report) {
  Warnings warnings(figures.scope());
  warnings.OfProcesses(*report, figures.scope());
  warnings.OfFiles(merger);
  warnings.OfClockSteps(*report);
  // The report has the channels, the chains and the hops in the figures' order.
  auto channel = report->channels().begin();
  for (const ChannelFigures* source : figures.ChannelsByName()) {
    warnings.OfChannel(*report, *channel++, *source);
  }
  for (const TaskRow& row : TasksApart(*report)) {
    warnings.OfTask(row.title, *row.task);
  }
  warnings.OfFlows(*report, figures.flows());
  warnings.OfPlan(plan);
  for (int chain = 0; chain < report->chains_size(); ++chain) {
    // The first hop is a delivery, and has no inputs.
    for (int hop = 1; hop < report->chains(chain).hops_size(); ++hop) {
      warnings.OfHop(report->chains(chain).hops(hop),
                     figures.chains()[chain].hops[hop]);
    }
  }
  for (const StallNote& stall : stalls) {
    warnings.Add(kStall, stall.text);
  }
  if (has_unnamed) {
    warnings.Add(
        kUnnamedEvents,
        "Some events have no name, as their ids were never registered. \"",
        kUnnamed, "\" may mix several channels or tasks.");
  }
  warnings.WriteTo(report);
}

}  // namespace apollo::cyber::perf
