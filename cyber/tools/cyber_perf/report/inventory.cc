#include "cyber/tools/cyber_perf/report/inventory.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/strip.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/lives.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

namespace {

// Returns the program and its pid, or else what is particular to the file's
// name.
std::string Label(const Process& process) {
  absl::string_view label =
      process.module().empty() ? process.path() : process.module();
  label.remove_prefix(label.rfind('/') + 1);
  if (!process.module().empty()) {
    return absl::StrCat(label, " ", process.pid());
  }
  // Of a name as Cyber RT gives it, only the time of day is kept.
  constexpr size_t kDateBytes = sizeof("000-01-01_") - 1;
  const std::string stem = TraceStem(label).value_or("");
  absl::string_view stamp = stem;
  if (absl::ConsumePrefix(&stamp, "cyber_perf_2") &&
      stamp.size() > kDateBytes &&
      stamp.find_first_not_of("0123456789-_ :.") == absl::string_view::npos) {
    label = stamp.substr(kDateBytes);
  }
  return std::string{label};
}

void AddMarks(const TraceProcess& process, TimeSpan range, Report* report) {
  for (const TraceFile& part : process.parts) {
    for (size_t i = 0; part.meta && i < part.meta->marks.size(); ++i) {
      const Meta::Mark& source = part.meta->marks[i];
      if (const int64_t at_ns = StampOnTimeline(part, source.stamp_ns).end_ns;
          range.Contains(at_ns)) {
        Mark* mark = report->add_marks();
        mark->set_at_ns(at_ns);
        mark->set_reason(source.reason);
        mark->set_path(process.path);
      }
    }
  }
}

}  // namespace

void AddOutline(const Catalog& catalog, const std::vector<TimelineStep>& steps,
                TimeSpan range, Report* report) {
  std::map<std::string, int> uses;
  for (const TraceProcess& source : catalog.processes()) {
    Process* process = report->add_processes();
    process->set_path(source.path);
    process->set_parts(static_cast<int32_t>(source.parts.size()));
    if (const std::optional<Meta>& meta = source.parts.front().meta) {
      process->set_name(meta->process_name);
      process->set_module(meta->module);
      process->set_pid(meta->pid);
      process->set_machine_id(meta->machine_id);
      process->set_host(meta->host);
    }
    const std::string label = Label(*process);
    const int use = ++uses[label];
    process->set_label(use == 1 ? label : absl::StrCat(label, " #", use));
    AddMarks(source, range, report);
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
  AddClockCorrections(catalog, report);
}

void AddFiles(const Merger& merger, Report* report) {
  for (const TraceProcess& process : merger.catalog().processes()) {
    for (const TraceFile& part : process.parts) {
      const FileTally tally = merger.TallyOf(part);
      File* file = report->add_files();
      file->set_path(Printable(part.path));
      file->set_process(process.path);
      file->set_bytes(static_cast<int64_t>(std::max(part.size, tally.bytes)));
      file->set_events(tally.events);
      file->set_bad_lines(tally.bad_lines);
      file->set_first_bad_line(tally.first_bad_line);
      file->set_unknown_events(tally.unknown_events);
      file->set_excess_channel_events(tally.excess_channel_events);
      file->set_excess_task_events(tally.excess_task_events);
      file->set_events_without_ids(tally.missing_variants);
      file->set_damaged_bytes(static_cast<int64_t>(tally.damaged_bytes));
      file->set_truncated(tally.truncated);
      file->set_closed(tally.closed);
      file->set_has_meta(part.meta.has_value());
      file->set_dropped(part.meta ? part.meta->dropped : 0);
      file->set_end_missing(EndingOf(part) == Ending::kUnclosed);
    }
  }
}

}  // namespace apollo::cyber::perf
