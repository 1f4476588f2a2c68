#include "cyber/tools/cyber_perf/render/trace_tables.h"

#include <set>
#include <string>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// A brief report lists all files only if there are at most this many.
constexpr int kBriefFiles = 10;

About AboutProcess(const std::string& path) {
  return {About::kProcess, "", path};
}

std::string DescribeDropped(const File& file) {
  if (!file.has_meta() || (file.end_missing() && file.dropped() == 0)) {
    return "unknown";
  }
  return (file.end_missing() ? "at least " : "") + FormatCount(file.dropped());
}

}  // namespace

Section RecordingsSection(const Report& report) {
  Section section("Recordings", "recording");
  section.Figure("Recording").Figure("From").Figure("To");
  for (int i = 0; report.recordings_size() > 1 && i < report.recordings_size();
       ++i) {
    section.AddRow({}, {absl::StrCat(i + 1),
                        RelativeTime(report, report.recordings(i).begin_ns()),
                        RelativeTime(report, report.recordings(i).end_ns())});
  }
  return section;
}

Section MarksSection(const Report& report) {
  Section section("Marks", "mark", Importance::kSecondary);
  const ProcessIndex processes(report);
  section.Figure("At").Text("Process").Text("Reason");
  for (const Mark& mark : report.marks()) {
    section.AddRow(AboutProcess(mark.path()),
                   {RelativeTime(report, mark.at_ns()),
                    processes.LabelOf(mark.path()), mark.reason()});
  }
  return section;
}

Section ClockStepsSection(const Report& report) {
  Section section("Clock steps (kept out of the figures)", "clock step");
  const ProcessIndex processes(report);
  section.Figure("At").Figure("Step").Text("Seen by");
  for (const ClockStep& step : report.clock_steps()) {
    section.AddRow(
        {}, {RelativeTime(report, step.at_ns()), FormatDuration(step.step_ns()),
             processes.LabelOf(step.path())});
  }
  return section;
}

Section StopsSection(const Report& report) {
  Section section("Stops: no thread of the process ran", "longest stop");
  section.Text("Process").Fault("Stops").Figure("Longest").Figure("At");
  for (const Process& process : report.processes()) {
    if (process.stops() > 0) {
      const Stall& longest = process.longest_stop();
      section.AddRow(
          AboutProcess(process.path()),
          {process.label(), FormatCount(process.stops()),
           FormatDuration(longest.length_ns()),
           RelativeTime(report, longest.at_ns())},
          Badness{Badness::kStop, static_cast<double>(longest.length_ns())});
    }
  }
  return section;
}

Section FilesSection(const Report& report, Detail detail) {
  const bool is_abridged =
      detail == Detail::kBrief && report.files_size() > kBriefFiles;
  Section section(
      is_abridged ? "Files: first parts, and those with faults" : "Files",
      "file");
  const ProcessIndex processes(report);
  section.Text("Process")
      .Figure("Events")
      .Fault("Dropped")
      .Fault("Bad lines")
      .Text("State", "")
      .Text("File");
  std::set<std::string> listed;
  for (const File& file : report.files()) {
    const bool is_first_part = listed.insert(file.process()).second;
    const bool has_fault = file.truncated() || file.end_missing() ||
                           file.dropped() > 0 || file.bad_lines() > 0 ||
                           file.damaged_bytes() > 0;
    if (is_abridged && !is_first_part && !has_fault) {
      ++section.omitted;
      continue;
    }
    const char* const state = file.end_missing()         ? "end missing"
                              : file.truncated()         ? "cut short"
                              : file.damaged_bytes() > 0 ? "damaged"
                                                         : "";
    section.AddRow(AboutProcess(file.process()),
                   {processes.LabelOf(file.process()),
                    FormatCount(file.events()), DescribeDropped(file),
                    CountIfAny(file.bad_lines()), state, file.path()},
                   Badness{has_fault ? Badness::kMaybeMissed : Badness::kSlow});
  }
  return section;
}

}  // namespace apollo::cyber::perf
