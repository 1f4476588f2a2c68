#include "cyber/tools/cyber_perf/report/inventory.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/trace/limits.h"

namespace apollo::cyber::perf {

namespace {

// A thread that is preempted between stamping and queueing is not this late.
constexpr int64_t kSuspectStepBackNs = 100'000'000;

// The program and its pid, or else what is particular to the file's name.
std::string Label(const Process& process) {
  absl::string_view label =
      process.name().empty() ? process.path() : process.name();
  label.remove_prefix(label.rfind('/') + 1);
  if (!process.name().empty()) {
    return absl::StrCat(label, " ", std::to_string(process.pid()));
  }
  constexpr absl::string_view kDated = "cyber_perf_2000-01-01_";
  constexpr absl::string_view kExtension = ".data";
  if (absl::StartsWith(label, "cyber_perf_2") &&
      absl::EndsWith(label, kExtension) &&
      label.size() > kDated.size() + kExtension.size() &&
      label.find_first_not_of("0123456789-_ :.", kDated.find('2')) >=
          label.size() - kExtension.size()) {
    label = label.substr(kDated.size(),
                         label.size() - kDated.size() - kExtension.size());
  }
  return std::string(label);
}

void AddProcess(const TraceProcess& source, Report* report) {
  Process* process = report->add_processes();
  process->set_path(source.path);
  process->set_parts(static_cast<int32_t>(source.parts.size()));
  if (const std::optional<Meta>& meta = source.parts.front().meta) {
    process->set_name(meta->process_name);
    process->set_pid(meta->pid);
    process->set_host(meta->host);
  }
}

void AddMarks(const TraceProcess& process, const Scope& scope, Report* report) {
  for (const TraceFile& part : process.parts) {
    for (size_t i = 0; part.meta && i < part.meta->marks.size(); ++i) {
      const Meta::Mark& source = part.meta->marks[i];
      if (const int64_t at_ns = StampOnTimeline(part, source.stamp_ns).end_ns;
          scope.Counts(at_ns)) {
        Mark* mark = report->add_marks();
        mark->set_at_ns(at_ns);
        mark->set_reason(source.reason);
        mark->set_path(process.path);
      }
    }
  }
}

void AddFile(const TraceFile& source, const TraceProcess& process,
             Report* report) {
  File* file = report->add_files();
  file->set_path(Printable(source.path));
  file->set_process(process.path);
  file->set_bytes(static_cast<int64_t>(std::max(source.size, source.offset)));
  file->set_events(source.tally.events);
  file->set_bad_lines(source.tally.bad_lines);
  file->set_first_bad_line(source.tally.first_bad_line);
  file->set_unknown_events(source.tally.unknown_events);
  file->set_truncated(source.tally.truncated);
  file->set_closed(source.tally.closed);
  file->set_has_meta(source.meta.has_value());
  file->set_dropped(source.meta ? source.meta->dropped : 0);
}

void WarnOfLines(const TraceFile& file, ReportWriter* writer) {
  const std::string path = Printable(file.path);
  const FileTally& tally = file.tally;
  if (!tally.failure.empty()) {
    writer->Warn(WarningKind::kUnreadRest, path, ": reading stopped after ",
                 Counted(tally.events, "event"), " (", tally.failure, ").");
  }
  if (tally.bad_lines > 0) {
    writer->Warn(WarningKind::kBadLines, path, ": skipped ",
                 Counted(tally.bad_lines, "bad line"), ", the first at line ",
                 std::to_string(tally.first_bad_line),
                 ". A message whose receipt was among them looks lost.");
  }
  if (tally.truncated) {
    writer->Warn(
        WarningKind::kTruncated, path,
        " is truncated: its last line has no newline, and is ignored.");
  }
  if (tally.unknown_events > 0) {
    writer->Warn(WarningKind::kUnknownEvents, path, ": skipped ",
                 Counted(tally.unknown_events, "event"),
                 " of an unknown kind or id.");
  }
  if (tally.step_back_ns > kSuspectStepBackNs) {
    writer->Warn(WarningKind::kDisorder, path, ": stamps go back by ",
                 FormatDuration(tally.step_back_ns), " at line ",
                 std::to_string(tally.step_back_line),
                 ". If the clock was stepped there, times around it are wrong; "
                 "--from and --to can leave them out.");
  }
  if (tally.late_lines > 0) {
    writer->Warn(WarningKind::kDisorder, path, ": ",
                 Counted(tally.late_lines, "line"), " lay more than ",
                 Counted(kReorderLines, "line"),
                 " out of stamp order, too far to be sorted. Periods and runs "
                 "around them may be wrong.");
  }
}

void WarnOfMeta(const TraceFile& file, ReportWriter* writer) {
  if (!file.meta_problem.empty()) {
    writer->Warn(WarningKind::kUnusableMeta, file.meta_problem);
  }
  if (!file.meta) {
    return;
  }
  if (file.meta->dropped > 0) {
    writer->Warn(WarningKind::kDroppedEvents, Printable(file.path),
                 ": the recorder dropped ",
                 Counted(file.meta->dropped, "event"),
                 ", so counts are too low. These are not lost messages. Raise "
                 "buffer_mb, or check the disk.");
  }
  if (file.meta->written && file.finished && !file.begun_midway &&
      *file.meta->written > file.tally.events) {
    writer->Warn(WarningKind::kEditedFile, Printable(file.path), " has ",
                 Counted(file.tally.events, "event"), " of the ",
                 FormatCount(*file.meta->written),
                 " that its .meta file counts: it was cut or edited.");
  }
}

}  // namespace

void FillOutline(const Catalog& catalog, const std::vector<TimelineStep>& steps,
                 const Scope& scope, Report* report) {
  std::map<std::string, int> uses;
  for (const TraceProcess& source : catalog.processes()) {
    AddProcess(source, report);
    Process& process = *report->mutable_processes()->rbegin();
    const std::string label = Label(process);
    const int use = ++uses[label];
    process.set_label(
        use == 1 ? label : absl::StrCat(label, " #", std::to_string(use)));
    AddMarks(source, scope, report);
  }
  std::stable_sort(
      report->mutable_marks()->pointer_begin(),
      report->mutable_marks()->pointer_end(),
      [](const Mark* a, const Mark* b) { return a->at_ns() < b->at_ns(); });
  for (const TimelineStep& source : steps) {
    ClockStep* step = report->add_clock_steps();
    step->set_at_ns(source.at_ns);
    step->set_step_ns(source.step_ns);
    step->set_path(catalog.processes()[source.process].path);
  }
}

void FillFiles(const Catalog& catalog, const Scope& scope,
               ReportWriter* writer) {
  Report& report = writer->report();
  for (const std::string& warning : catalog.warnings()) {
    writer->Warn(WarningKind::kSkippedFile, warning);
  }
  bool lacks_meta = false;
  for (size_t index = 0; index < catalog.processes().size(); ++index) {
    const TraceProcess& process = catalog.processes()[index];
    for (const TraceFile& part : process.parts) {
      AddFile(part, process, &report);
      WarnOfLines(part, writer);
      WarnOfMeta(part, writer);
      lacks_meta |= !part.meta;
    }
    if (const int64_t missing = scope.processes[index].blind.missing_parts();
        missing > 0) {
      writer->Warn(WarningKind::kMissingPart, process.path,
                   ": the trace of this process lacks ",
                   Counted(missing, "part"),
                   " in its middle. Nothing is measured across the hole.");
    }
  }
  for (const ClockStep& step : report.clock_steps()) {
    writer->Warn(
        WarningKind::kClockStep, "A clock step of ",
        FormatDuration(step.step_ns()), " at ",
        RelativeTime(report, step.at_ns()),
        " is kept out of all figures: earlier stamps are moved by it.",
        lacks_meta ? " Traces without a .meta file cannot be corrected." : "");
  }
}

}  // namespace apollo::cyber::perf
