#include "cyber/tools/cyber_perf/render/usage_tables.h"

#include <set>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/render/cells.h"
#include "cyber/tools/cyber_perf/render/table.h"

namespace apollo::cyber::perf {

namespace {

// This takes a Task or a Consumer, which have the same fields for their parts.
template <typename Subject>
Cells UsageCells(const Subject& subject, bool brief) {
  // Means add up to the whole. A median says little of a reader's task, half of
  // whose runs are empty. Blank cells keep a column out if no row has it.
  const auto times = [brief](const Distribution& values) {
    return values.count() == 0
               ? Cells(3)
               : Cells{FormatDuration(values.mean_ns()),
                       brief ? "" : FormatDuration(values.p99_ns()),
                       FormatDuration(values.max_ns())};
  };
  const bool is_divided =
      subject.blocked_time().count() == subject.cpu_time().count();
  return times(subject.cpu_time()) + times(subject.preempted_time()) +
         times(subject.blocked_time()) +
         (is_divided ? Cells(3) : times(subject.off_cpu_time())) +
         Cells{CountIfAny(subject.major_faults()),
               subject.has_cpu_unseen()
                   ? FormatShare(subject.cpu_unseen().share())
                   : ""};
}

}  // namespace

bool HasCpuLoads(const std::vector<Task>& tasks) {
  return absl::c_any_of(
      tasks, [](const Task& task) { return task.cpu_time().count() > 0; });
}

std::string CpuLoadCell(const Task& task) {
  if (task.if_measured_case() != Task::kCpuLoad) {
    return "-";
  }
  return (task.has_cpu_unseen() ? ">=" : "") + FormatShare(task.cpu_load());
}

void PrintUsages(const Report& report, const std::vector<Task>& tasks,
                 bool brief, std::ostream& out) {
  Table table({"TASK", "CPU MEAN>", "p99>", "MAX>", "PREEMPTED MEAN>", "p99>",
               "MAX>", "BLOCKED MEAN>", "p99>", "MAX>", "OFF CPU MEAN>", "p99>",
               "MAX>", "FAULTS>", "UNMEASURED>", "OVERRUNS>"});
  for (const Task& task : tasks) {
    if (task.cpu_time().count() > 0) {
      table.AddRow(Cells{task.name()} + UsageCells(task, brief) +
                   Cells{CountIfAny(task.overruns())});
    }
  }
  // A reader's callbacks are the runs of its task, if it has one.
  std::set<absl::string_view> shown;
  for (const Task& task : report.tasks()) {
    if (task.cpu_time().count() > 0) {
      shown.insert(task.name());
    }
  }
  for (const Channel& channel : report.channels()) {
    for (const Consumer& consumer : channel.consumers()) {
      if (consumer.cpu_time().count() > 0 &&
          shown.count(consumer.name()) == 0) {
        table.AddRow(Cells{consumer.name() + " of " + channel.name()} +
                     UsageCells(consumer, brief));
      }
    }
  }
  table.PrintSection("Parts of a run: on a CPU, preempted, or blocked", out);
}

void PrintStops(const Report& report, std::ostream& out) {
  Table table({"PROCESS", "STOPS>", "LONGEST>", "AT>"});
  for (const Process& process : report.processes()) {
    if (process.stops() > 0) {
      const Stall& longest = process.longest_stop();
      table.AddRow({process.label(), FormatCount(process.stops()),
                    FormatDuration(longest.length_ns()),
                    RelativeTime(report, longest.at_ns())});
    }
  }
  table.PrintSection("Stops: no thread of the process ran", out);
}

}  // namespace apollo::cyber::perf
