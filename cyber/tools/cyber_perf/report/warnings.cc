#include "cyber/tools/cyber_perf/report/warnings.h"

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/pairer.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxOfAKind = 10;

// A thread that is preempted between stamping and queueing is not this late.
constexpr int64_t kSuspectStepBackNs = 100'000'000;

// The report lists warnings in this order.
enum Kind {
  kSkippedFile,
  kUnusableMeta,
  kUnreadRest,
  kDroppedEvents,
  kMissingPart,
  kEditedFile,
  kBadLines,
  kTruncated,
  kUnknownEvents,
  kClockStep,
  kDisorder,
  kStall,
  kNegativeLatency,
  kUnrecordedSends,
  kMaybeLost,
  kUnpaired,
  kWriterNotTraced,
  kCloseCalls,
  kRepeatedDispatch,
  kStrayStages,
  kUnmatchedSwaps,
  kUntimedRuns,
  kUnnamedEvents,
  kChainLowerBound,
  kChainUnpaired,
};

class Warnings {
 public:
  explicit Warnings(const PairingContext& context) : context_(context) {}

  template <typename... Pieces>
  void Add(Kind kind, const Pieces&... pieces) {
    texts_[kind].push_back(absl::StrCat(pieces...));
  }

  void OfFiles(const Merger& merger) {
    const Catalog& catalog = merger.catalog();
    for (const std::string& skipped : catalog.skipped()) {
      Add(kSkippedFile, "Skipped ", skipped, ".");
    }
    for (size_t i = 0; i < catalog.processes().size(); ++i) {
      for (const TraceFile& part : catalog.processes()[i].parts) {
        OfFile(part, merger.TallyOf(part));
      }
      if (const int64_t missing = context_.processes[i].blind.missing_parts();
          missing > 0) {
        Add(kMissingPart, catalog.processes()[i].path,
            ": the trace of this process lacks ", Counted(missing, "part"),
            " in its middle. Nothing is measured across the hole.");
      }
    }
  }

  void OfFile(const TraceFile& file, const FileTally& tally) {
    const std::string path = Printable(file.path);
    if (!tally.status.ok()) {
      Add(kUnreadRest, path, ": reading stopped after ",
          Counted(tally.events, "event"), " (", tally.status.message(), ").");
    }
    if (tally.bad_lines > 0) {
      Add(kBadLines, path, ": skipped ", Counted(tally.bad_lines, "bad line"),
          ", the first at line ", tally.first_bad_line,
          ". A message whose receipt was among them looks lost.");
    }
    if (tally.truncated) {
      Add(kTruncated, path,
          " is truncated: its last line has no newline, and is ignored.");
    }
    if (tally.unknown_events > 0) {
      Add(kUnknownEvents, path, ": skipped ",
          Counted(tally.unknown_events, "event"), " of an unknown kind or id.");
    }
    if (tally.step_back_ns > kSuspectStepBackNs) {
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
          Counted(file.meta->dropped, "event"),
          ", so counts are too low. These are not lost messages. Raise "
          "buffer_mb, or check the disk.");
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

  void OfChannel(const Channel& channel, const ChannelFigures& figures) {
    const std::string& name = channel.name();
    AddCount(kNegativeLatency, name, channel.negative_latencies(), "message",
             " had a negative latency, down to ",
             FormatDuration(channel.latency().min_ns()),
             ". The reader's clock is behind the writer's, so each of its "
             "latencies is too low by that skew.");
    AddCount(kUnrecordedSends, name, channel.unrecorded_sends(), "send",
             " left a gap in the writer's seq: the recorder dropped those "
             "events. They count as neither sent nor lost.");
    AddCount(
        kMaybeLost, name, channel.maybe_lost(), "message",
        " had no receipt where a reader's events were dropped or could not "
        "be paired. The trace cannot tell if they were lost.");
    AddCount(kCloseCalls, name, channel.close_calls(), "receipt",
             " fitted two sends of the same seq nearly as well, and took the "
             "nearer. Latencies may be swapped between writers.");
    AddCount(
        kRepeatedDispatch, name, figures.counts().repeated_receipts, "receipt",
        " repeated one just before it, as when a process reads a channel as "
        "two types. Each message counts once.");
    AddCount(kStrayStages, name, figures.counts().stray_stages, "message",
             " had late stages but no DISPATCH, which was dropped or lies "
             "outside the trace or the horizon. Those stages are ignored.");

    if (figures.has_sends()) {
      AddCount(kUnpaired, name, channel.unpaired(), "receipt",
               " had no send within the horizon of ",
               FormatDuration(context_.horizon_ns),
               figures.closed_sends_early() ? ", or none still in memory" : "",
               ", and so no latency. The send was dropped or not traced, or "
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

  void OfTask(const Task& task) {
    AddCount(kUnmatchedSwaps, task.name(), task.unmatched_swaps(),
             "unmatched swap",
             " (a SWAP_OUT without its SWAP_IN, or the reverse). The trace "
             "begins within a run, or events were dropped; such runs are left "
             "out.");
    AddCount(kUntimedRuns, task.name(), task.runs() - task.run_time().count(),
             "run",
             " fell where events were dropped, and could not be timed. The "
             "task's load is higher than shown.");
  }

  void OfHop(const Hop& hop, const HopFigures& figures) {
    const std::string subject =
        absl::StrCat("Chain hop ", hop.from(), " -> ", hop.to());
    if (figures.HasOutputsWithoutRun()) {
      Add(kChainLowerBound, subject,
          ": no scheduler events show the run that sent an output, so it is "
          "tied "
          "to the newest input before it, and times are a lower bound.",
          figures.out_of_step_outputs == 0
              ? ""
              : absl::StrCat(" Inputs and outputs do not alternate at ",
                             Counted(figures.out_of_step_outputs, "output"),
                             ", where the true time may be far higher."));
    }
    if (figures.backlog_outputs > 0) {
      Add(kChainLowerBound, subject, ": ", hop.task(),
          " fell behind its input, and ",
          Counted(figures.backlog_outputs, "output"),
          " took the newest. If its queue holds more than one message, times "
          "are "
          "a lower bound.");
    }
    if (figures.has_inputs) {
      AddCount(kChainUnpaired, subject, hop.unpaired_outputs(), "output",
               " had no traced input within the horizon, and no chain time.");
    } else {
      Add(kChainUnpaired, subject,
          ": no traced process both reads the first and sends on the second.");
    }
  }

  // Writes only the first few of each kind, so that none hides the rest.
  void WriteTo(Report* report) const {
    for (const auto& [kind, texts] : texts_) {
      for (size_t i = 0; i < std::min(texts.size(), kMaxOfAKind); ++i) {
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

  const PairingContext& context_;
  std::map<Kind, std::vector<std::string>> texts_;
};

}  // namespace

void AddWarnings(const Merger& merger, const Figures& figures, bool has_unnamed,
                 const std::vector<StallNote>& stalls, Report* report) {
  Warnings warnings(figures.scope().pairing);
  warnings.OfFiles(merger);
  warnings.OfClockSteps(*report);
  // The report has the channels, the chains and the hops in the figures' order.
  auto channel = report->channels().begin();
  for (const ChannelFigures* source : figures.ChannelsByName()) {
    warnings.OfChannel(*channel++, *source);
  }
  for (const Task& task : report->tasks()) {
    warnings.OfTask(task);
  }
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
