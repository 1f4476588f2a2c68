#include "cyber/tools/cyber_perf/figures/task_figures.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

void TaskFigures::Add(const fact::NewTask& task) {
  groups_.resize(std::max<size_t>(groups_.size(), task.name_index + 1));
  TaskGroup& group = groups_[task.name_index];
  group.name = task.name;
  group.is_shown = task.is_shown;
  group.processes.push_back(task.process);
  member_by_id_.push_back({&group, task.process});
}

void TaskFigures::Add(const fact::Wait& wait) {
  if (scope_.InRange(wait.span.end_ns)) {
    const Member& task = member_by_id_[wait.task];
    TaskGroup::Counts& counts = task.group->counts;
    counts.wait.Add(wait.span.length_ns());
    counts.worst_wait.Offer(
        {wait.span.length_ns(), wait.span.begin_ns, 0, task.process});
  }
}

void TaskFigures::Add(const fact::Run& run) {
  Member& task = member_by_id_[run.task];
  task.group->runs_on_threads |= IsThreadProcessor(run.processor);
  if (IsPinnedProcessor(run.processor)) {
    AddToProcessor(run, &task);
  }
  if (!scope_.InRange(run.span.begin_ns)) {
    return;
  }
  TaskGroup::Counts& counts = task.group->counts;
  ++counts.runs;
  counts.callbacks += run.end_state == TaskState::READY ? 1 : 0;
  if (run.is_timed) {
    const int64_t run_ns = run.span.length_ns();
    counts.total_run_ns = SaturatingAdd(counts.total_run_ns, run_ns);
    counts.run_time.Add(run_ns);
    counts.worst_run.Offer({run_ns, run.span.begin_ns, 0, task.process});
    counts.run_over_time.AddSpan(scope_.grid, run.span);
  }
}

void TaskFigures::AddToProcessor(const fact::Run& run, Member* task) {
  if (std::exchange(task->processor, run.processor) != run.processor) {
    task->group->pinned_to.emplace(task->process, run.processor);
    task->load = &processors_[{task->process, run.processor}];
  }
  task->load->runs += scope_.InRange(run.span.begin_ns) ? 1 : 0;
  if (const TimeSpan busy = run.span.Within(scope_.range);
      run.is_timed && !busy.empty()) {
    task->load->busy_ns = SaturatingAdd(task->load->busy_ns, busy.length_ns());
  }
}

void TaskFigures::Add(const fact::Activation& activation) {
  if (!scope_.InRange(activation.span.begin_ns)) {
    return;
  }
  TaskGroup::Counts& counts = member_by_id_[activation.task].group->counts;
  ++counts.activations;
  if (activation.is_timed) {
    counts.activation_time.Add(activation.span.length_ns());
    counts.activation_run_time.Add(activation.run_ns);
  }
}

void TaskFigures::Add(const fact::UnmatchedSwap& swap) {
  member_by_id_[swap.task].group->counts.unmatched_swaps +=
      scope_.InRange(swap.at_ns) ? 1 : 0;
}

void TaskFigures::Add(const fact::Unfinished& unfinished) {
  const Member& task = member_by_id_[unfinished.task];
  TaskGroup::Counts& counts = task.group->counts;
  const Histogram& ended = unfinished.is_run ? counts.run_time : counts.wait;
  StallSpan& longest =
      unfinished.is_run ? counts.unfinished_run : counts.unfinished_wait;
  const StallSpan stall =
      scope_.FindStall(task.process, unfinished.since_ns, ended.max());
  if (stall.length_ns > longest.length_ns) {
    longest = stall;
  }
}

void TaskFigures::Reset() {
  for (TaskGroup& group : groups_) {
    group.counts = {};
  }
  for (auto& [key, load] : processors_) {
    load = {};
  }
}

std::vector<const TaskGroup*> TaskFigures::GroupsByName() const {
  std::vector<const TaskGroup*> groups;
  for (const TaskGroup& group : groups_) {
    groups.push_back(&group);
  }
  absl::c_stable_sort(groups,
                      [](auto* a, auto* b) { return a->name < b->name; });
  return groups;
}

}  // namespace apollo::cyber::perf
