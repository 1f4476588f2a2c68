#include "cyber/tools/cyber_perf/render/report_parts.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "cyber/time/time.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/render/channel_tables.h"
#include "cyber/tools/cyber_perf/render/flow_tables.h"
#include "cyber/tools/cyber_perf/render/task_tables.h"
#include "cyber/tools/cyber_perf/render/trace_tables.h"
#include "cyber/tools/cyber_perf/render/usage_tables.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

int64_t RecordedNs(const Report& report) {
  const TimeSpan events = {report.begin_ns(), report.end_ns()};
  int64_t ns = events.length_ns();
  for (int i = 1; i < report.recordings_size(); ++i) {
    const TimeSpan between = {report.recordings(i - 1).end_ns(),
                              report.recordings(i).begin_ns()};
    ns -= std::max<int64_t>(between.Within(events).length_ns(), 0);
  }
  return ns;
}

std::string Summary(const Report& report) {
  const int processes = report.processes_size();
  std::string text =
      absl::StrCat(Counted(report.events(), "event"), " from ", processes,
                   processes == 1 ? " process" : " processes");
  if (report.events() > 0) {
    absl::StrAppend(
        &text, " over ", FormatDuration(RecordedNs(report)),
        report.recordings_size() > 1
            ? " in " + Counted(report.recordings_size(), "recording")
            : "",
        "; times count from ",
        Time(static_cast<uint64_t>(report.origin_ns())).ToRfc3339());
  }
  return text;
}

bool IsInAFinding(const Report& report, const std::string& warning) {
  return absl::c_any_of(report.findings(), [&](const Finding& finding) {
    return absl::StrContains(finding.text(), warning);
  });
}

std::vector<std::string> FurtherWarnings(const Report& report) {
  std::vector<std::string> warnings;
  for (const std::string& warning : report.warnings()) {
    if (!IsInAFinding(report, warning)) {
      warnings.push_back(warning);
    }
  }
  return warnings;
}

std::vector<std::string> FurtherChains(const Report& report) {
  std::set<std::string> followed;
  for (const Chain& chain : report.chains()) {
    followed.insert(FullNameOf(chain));
  }
  std::vector<std::string> lines;
  for (const SuggestedChain& chain : report.suggested_chains()) {
    if (followed.count(chain.name()) == 0) {
      lines.push_back(
          absl::StrCat("--chain=", ShellWord(chain.name()),
                       chain.guess() ? "  # a guess from timing alone" : ""));
    }
  }
  return lines;
}

void ForEachSection(const Report& report, Detail detail,
                    const std::function<void(Section)>& consume) {
  consume(RecordingsSection(report));
  consume(MarksSection(report));
  consume(ClockStepsSection(report));
  consume(StopsSection(report));
  for (Section& section : ChainSections(report, detail)) {
    consume(std::move(section));
  }
  consume(ChannelsSection(report, detail));
  consume(ReadersSection(report));
  consume(ServicesSection(report));
  consume(EdgesSection(report));
  consume(StagesSection(report, detail));
  consume(RatesSection(report, detail));
  const std::vector<TaskRow> tasks = TasksApart(report);
  consume(TasksSection(tasks, detail));
  consume(UsagesSection(report, tasks, detail));
  consume(ActivationsSection(report, tasks));
  consume(ProcessorsSection(report));
  consume(FilesSection(report, detail));
}

}  // namespace apollo::cyber::perf
