#include "cyber/tools/cyber_perf/render/task_tables.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/figures/task_figures.h"
#include "cyber/tools/cyber_perf/render/usage_tables.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

// So brief a run may be one that found no message, and those are not laid out.
MaybeLink LinkToLongestRun(const Task& task) {
  return task.on_thread() || task.run_time().max_ns() >= TaskCounts::kEmptyRunNs
             ? LinkToRun(task.worst_run())
             : std::nullopt;
}

// Most tasks of a pool never get a job.
bool IsIdlePoolTask(const TaskRow& row) {
  return row.task->runs() == 0 && !BadnessOf(*row.task).is_fault() &&
         fact::IsPoolTaskName(row.task->name());
}

}  // namespace

About AboutOf(const TaskRow& row) { return {About::kTask, row.title}; }

Section TasksSection(const std::vector<TaskRow>& tasks, Detail detail) {
  Section section("Tasks", "task", Importance::kMain);
  section.Text("Task")
      .Figure("Runs")
      .Figure("Load")
      .Figure("CPU")
      .Times("Run")
      .Times("Wait");
  const bool has_cpu_loads = HasCpuLoads(tasks);
  // A table without rows could not say how many it leaves out.
  const bool hides_idle =
      detail == Detail::kBrief && !absl::c_all_of(tasks, IsIdlePoolTask);
  for (const TaskRow& row : tasks) {
    const Task& task = *row.task;
    if (hides_idle && IsIdlePoolTask(row)) {
      ++section.omitted;
      continue;
    }
    section.AddRow(
        AboutOf(row),
        Cells{row.title, FormatCount(task.runs()), FormatShare(task.load()),
              has_cpu_loads ? CpuLoadCell(task) : ""} +
            Percentiles(task.run_time(), LinkToLongestRun(task)) +
            Percentiles(task.wait(), AfterWait(LinkToRun(task.worst_wait()))),
        BadnessOf(task));
  }
  return section;
}

Section ActivationsSection(const Report& report,
                           const std::vector<TaskRow>& tasks) {
  Section section("Activations: from wake-up to the next wait for data",
                  "activated task");
  section.Text("Task")
      .Figure("Count")
      .Times("Activation", "p50")
      .Figure("Longest run")
      .Figure("Longest wait");
  const auto when = [&](const Distribution& values, const Worst& worst,
                        const MaybeLink& link) {
    return values.count() == 0
               ? Cell()
               : Cell("at " + RelativeTime(report, worst.at_ns()), link);
  };
  for (const TaskRow& row : tasks) {
    const Task& task = *row.task;
    if (task.activations() > 0) {
      section.AddRow(AboutOf(row),
                     Cells{row.title, FormatCount(task.activations())} +
                         Percentiles(task.activation_time()) +
                         Cells{when(task.run_time(), task.worst_run(),
                                    LinkToLongestRun(task)),
                               when(task.wait(), task.worst_wait(),
                                    AfterWait(LinkToRun(task.worst_wait())))},
                     Slowness(task.activation_time().max_ns()));
    }
  }
  return section;
}

Section ProcessorsSection(const Report& report) {
  Section section("Pinned processors", "pinned processor");
  const ProcessIndex processes(report);
  section.Text("Process")
      .Figure("Processor")
      .Figure("Busy")
      .Figure("Runs")
      .Text("Tasks");
  for (const Processor& processor : report.processors()) {
    section.AddRow(
        {About::kProcess, "", processor.path()},
        {processes.LabelOf(processor.path()), absl::StrCat(processor.id()),
         FormatShare(processor.utilization()), FormatCount(processor.runs()),
         absl::StrJoin(processor.tasks(), ", ")},
        Badness{Badness::kSlow, processor.utilization()});
  }
  return section;
}

}  // namespace apollo::cyber::perf
