#include "cyber/tools/cyber_perf/render/usage_tables.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/render/task_tables.h"

namespace apollo::cyber::perf {

namespace {

// This takes a Task, a Consumer or TimeParts, which share these fields.
template <typename Subject>
Cells UsageCells(const Subject& subject, bool brief) {
  // Means add up to the whole. Blank cells keep a column out if no row has it.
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

template <typename Subject>
Badness BadnessOfParts(const Subject& subject) {
  return Slowness(
      std::max(subject.cpu_time().max_ns(), subject.off_cpu_time().max_ns()));
}

// Returns whether a task's callbacks show what its runs do not, as they do if
// they sleep between two runs.
bool CallbacksDiffer(const Task& task) {
  const auto exceeds = [](int64_t ns, int64_t run_ns) {
    return ns - run_ns > std::max<int64_t>(50'000, run_ns / 20);
  };
  const auto differs = [&](const Distribution& part, const Distribution& runs) {
    return exceeds(part.mean_ns(), runs.mean_ns()) ||
           exceeds(part.max_ns(), runs.max_ns());
  };
  const TimeParts& parts = task.callback_parts();
  return differs(parts.cpu_time(), task.cpu_time()) ||
         differs(parts.preempted_time(), task.preempted_time()) ||
         differs(parts.blocked_time(), task.blocked_time()) ||
         differs(parts.off_cpu_time(), task.off_cpu_time());
}

}  // namespace

bool HasCpuLoads(const std::vector<TaskRow>& tasks) {
  return absl::c_any_of(tasks, [](const TaskRow& row) {
    return row.task->cpu_time().count() > 0;
  });
}

std::string CpuLoadCell(const Task& task) {
  if (task.if_measured_case() != Task::kCpuLoad) {
    return "-";
  }
  return (task.has_cpu_unseen() ? ">=" : "") + FormatShare(task.cpu_load());
}

Section UsagesSection(const Report& report, const std::vector<TaskRow>& tasks,
                      Detail detail) {
  const bool brief = detail == Detail::kBrief;
  Section section("Parts of a run: on a CPU, preempted, or blocked",
                  "CPU usage row", Importance::kSecondary);
  section.Text("Task");
  for (const std::string part : {"CPU", "Preempted", "Blocked", "Off CPU"}) {
    section.Figure(part + " mean")
        .Figure(part + " p99", "p99")
        .Figure(part + " max", "MAX");
  }
  section.Fault("Faults")
      .Figure("Unmeasured")
      .Fault("Overruns")
      .Figure("CPU load");
  for (const TaskRow& row : tasks) {
    const Task& task = *row.task;
    if (task.cpu_time().count() > 0) {
      section.AddRow(
          AboutOf(row),
          Cells{row.title} + UsageCells(task, brief) +
              Cells{CountIfAny(task.overruns())},
          task.overruns() > 0 ? BadnessOfFigures(task) : BadnessOfParts(task));
    }
    if (task.callback_parts().cpu_time().count() > 0 &&
        (!brief || CallbacksDiffer(task))) {
      section.AddRow(AboutOf(row),
                     Cells{row.title + ": callbacks"} +
                         UsageCells(task.callback_parts(), brief),
                     BadnessOfParts(task.callback_parts()));
    }
    if (task.if_handed_over_case() == Task::kHandedOverCpuLoad) {
      section.AddRow(AboutOf(row),
                     Cells{row.title + ": handed over"} +
                         UsageCells(task.handed_over_parts(), brief) +
                         Cells{"", FormatShare(task.handed_over_cpu_load())},
                     BadnessOfParts(task.handed_over_parts()));
    }
  }
  // A reader's callbacks are shown with its task, if it has one.
  std::set<absl::string_view> shown;
  for (const Task& task : report.tasks()) {
    if (task.cpu_time().count() > 0 || task.has_callback_parts()) {
      shown.insert(task.name());
    }
  }
  for (const Channel& channel : report.channels()) {
    for (const Consumer& consumer : channel.consumers()) {
      if (consumer.cpu_time().count() > 0 &&
          shown.count(consumer.name()) == 0) {
        section.AddRow({About::kTask, consumer.name(), consumer.paths(0)},
                       Cells{consumer.name() + " of " + channel.name()} +
                           UsageCells(consumer, brief),
                       BadnessOfParts(consumer));
      }
    }
  }
  return section;
}

}  // namespace apollo::cyber::perf
