#include "cyber/tools/cyber_perf/figures/task_figures.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/span_set.h"

namespace apollo::cyber::perf {

void TaskCounts::Add(const TaskCounts& other) {
  runs += other.runs;
  callbacks += other.callbacks;
  activations += other.activations;
  unmatched_swaps += other.unmatched_swaps;
  missing_swaps += other.missing_swaps;
  wake_ups_in_vain = std::max(wake_ups_in_vain, other.wake_ups_in_vain);
  total_run_ns = SaturatingAdd(total_run_ns, other.total_run_ns);
  run_time.Add(other.run_time);
  wait.Add(other.wait);
  activation_time.Add(other.activation_time);
  activation_run_time.Add(other.activation_run_time);
  worst_run.Offer(other.worst_run);
  worst_wait.Offer(other.worst_wait);
  run_over_time.Add(other.run_over_time);
  unfinished_run.Offer(other.unfinished_run);
  unfinished_wait.Offer(other.unfinished_wait);
  open_run.Offer(other.open_run);
  open_wait.Offer(other.open_wait);
  open_activation.Offer(other.open_activation);
  period_ns = std::max(period_ns, other.period_ns);
  overruns += other.overruns;
  usage.Add(other.RunUsage());
  // Brief callbacks alone say nothing that the runs do not.
  if (other.callback_usage.is_measured() ||
      other.callback_usage.lacks_long_ones()) {
    callback_usage.Add(other.callback_usage);
  }
  job_time.Add(other.job_time);
  job_usage.Add(other.job_usage);
}

UsageCounts TaskCounts::RunUsage() const {
  UsageCounts all = usage;
  if (callbacks == 0 || usage.empty()) {
    all.Join(idle_usage);
  }
  return all;
}

void TaskGroup::Add(const TaskGroup& other) {
  runs_on_threads |= other.runs_on_threads;
  busy_by_process.insert(other.busy_by_process.begin(),
                         other.busy_by_process.end());
  pinned_to.insert(other.pinned_to.begin(), other.pinned_to.end());
  counts.Add(other.counts);
}

double TaskGroup::Load(const Scope& scope, int64_t Busy::*time) const {
  double busy_ns = 0;
  std::vector<TimeSpan> lives;
  for (const auto& [process, busy] : busy_by_process) {
    if (const int64_t seen_ns = scope.SeenNs(process); seen_ns > 0) {
      lives.push_back(scope.LifeOf(process));
      busy_ns += static_cast<double>(busy.*time) *
                 (static_cast<double>(lives.back().length_ns()) /
                  static_cast<double>(seen_ns));
    }
  }
  const int64_t lived_ns =
      SpanSet(std::move(lives)).LengthWithin({0, kMaxStampNs});
  return lived_ns > 0 ? busy_ns / static_cast<double>(lived_ns) : 0;
}

void TaskFigures::Add(const fact::NewTask& task) {
  names_.resize(std::max<size_t>(names_.size(), task.name_index + 1));
  TaskName& name = names_[task.name_index];
  name.name = task.name;
  name.is_shown = task.is_shown;
  // Each process without a .meta file may be another program, but not hundreds.
  constexpr size_t kMaxUnknownPrograms = 32;
  const Life& life = scope_.coverage().LifeOf(task.process);
  int program = life.program;
  if (!life.HasMeta() && name.by_program.size() >= kMaxUnknownPrograms) {
    program = name.overflow_program.value_or(program);
    name.overflow_program = program;
  }
  TaskGroup& group = name.by_program[program];
  if (group.busy_by_process.empty()) {
    group.counts.run_over_time =
        TimeSeries(scope_.detailing_of(task.name).grid);
  }
  member_by_id_.push_back(
      {&group, &group.busy_by_process[task.process], task.process});
  id_by_name_[{task.name, task.process}] = task.id;
}

TaskFigures::Member* TaskFigures::Find(absl::string_view name, int process) {
  const auto found = id_by_name_.find({name, process});
  return found != id_by_name_.end() ? &member_by_id_[found->second] : nullptr;
}

// One measured stretch of any kind excuses a task's brief ones of all kinds.
inline void TaskFigures::AddUsage(int64_t length_ns,
                                  const std::optional<fact::Usage>& usage,
                                  const Member& task, UsageCounts* counts) {
  if (!usage && task.is_measured && length_ns < UsageCounts::kBriefNs) {
    counts->Add(task.process, length_ns, fact::Usage{length_ns});
  } else {
    counts->Add(task.process, length_ns, usage);
  }
}

void TaskFigures::Add(const fact::Wait& wait) {
  if (scope_.InRange(wait.span.end_ns)) {
    const Member& task = member_by_id_[wait.task];
    TaskCounts& counts = task.group->counts;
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
  if (run.is_timed) {
    AddToLoad(run, task);
  }
  if (run.usage) {
    task.is_measured = true;
    task.jobs.AddRun(run.span, run.usage->thread);
  }
  if (!scope_.InRange(run.span.begin_ns)) {
    return;
  }
  TaskCounts& counts = task.group->counts;
  if (run.end_state == TaskState::READY) {
    counts.wake_ups_in_vain = 0;
  } else if (run.wait_ns && run.span.length_ns() < TaskCounts::kEmptyRunNs) {
    ++counts.wake_ups_in_vain;
  }
  ++counts.runs;
  counts.callbacks += run.end_state == TaskState::READY ? 1 : 0;
  if (run.is_timed) {
    const int64_t run_ns = run.span.length_ns();
    counts.total_run_ns = SaturatingAdd(counts.total_run_ns, run_ns);
    counts.run_time.Add(run_ns);
    counts.worst_run.Offer({run_ns, run.span.begin_ns, 0, task.process});
    counts.run_over_time.AddSpan(run.span);
    const bool is_idle = run.end_state == TaskState::DATA_WAIT &&
                         run_ns < TaskCounts::kEmptyRunNs &&
                         !IsThreadProcessor(run.processor);
    AddUsage(run_ns, run.usage, task,
             is_idle ? &counts.idle_usage : &counts.usage);
    if (run.period_ns > 0) {
      counts.period_ns = std::max(counts.period_ns, run.period_ns);
      counts.overruns += run_ns > run.period_ns ? 1 : 0;
    }
  }
}

void TaskFigures::Add(const fact::CallbackEnd& end) {
  const fact::Callback& callback = end.callback;
  if (end.task && scope_.InRange(callback.begin_ns)) {
    Member& task = member_by_id_[*end.task];
    task.is_measured |= end.usage.has_value();
    AddUsage(end.end_ns - callback.begin_ns, end.usage, task,
             &task.group->counts.callback_usage);
  }
}

void TaskFigures::Add(const fact::Work& work) {
  if (!work.usage || !work.usage->handover) {
    return;
  }
  if (Member* task = Find(work.task, work.send.process)) {
    if (const std::optional<Job> older = task->jobs.Add(Job::Of(work))) {
      AddJob(*older, *task);
    }
  }
}

void TaskFigures::AddJob(const Job& job, const Member& task) const {
  if (!job.is_in_own_run) {
    task.busy->job_cpu_ns = SaturatingAdd(
        task.busy->job_cpu_ns, CpuNsInRange(job.last, job.last_cpu_ns));
  }
  if (scope_.InRange(job.begin_ns) || scope_.InRange(job.last.begin_ns)) {
    TaskCounts& counts = task.group->counts;
    const int64_t job_ns =
        job.whole.cpu_ns + job.whole.preempted_ns + job.whole.blocked_ns;
    counts.job_time.Add(job_ns);
    counts.job_usage.Add(task.process, job_ns, job.whole);
  }
}

void TaskFigures::Finish() {
  for (Member& task : member_by_id_) {
    for (const Job& job : task.jobs.TakeAll()) {
      AddJob(job, task);
    }
  }
}

// Nothing tells when a stretch was on its CPU, so a range cuts it evenly.
inline int64_t TaskFigures::CpuNsInRange(TimeSpan stretch,
                                         int64_t cpu_ns) const {
  const TimeSpan inside = stretch.Within(scope_.range);
  if (inside.empty()) {
    return 0;
  }
  return inside.length_ns() < stretch.length_ns()
             ? Prorated(cpu_ns, inside.length_ns(), stretch.length_ns())
             : cpu_ns;
}

inline void TaskFigures::AddToLoad(const fact::Run& run,
                                   const Member& task) const {
  const TimeSpan inside = run.span.Within(scope_.range);
  if (inside.empty()) {
    return;
  }
  const int64_t run_ns = run.span.length_ns();
  const int64_t cpu_ns =
      CpuNsInRange(run.span, UsageCounts::CpuNsOf(run_ns, run.usage));
  task.busy->run_ns = SaturatingAdd(task.busy->run_ns, inside.length_ns());
  task.busy->cpu_ns = SaturatingAdd(task.busy->cpu_ns, cpu_ns);
  // A run from before the range is in no distribution, but the load lacks it.
  if (run.span.begin_ns < inside.begin_ns && !run.usage &&
      run_ns >= UsageCounts::kBriefNs) {
    task.group->counts.usage.Add(task.process, run_ns, std::nullopt);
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
  TaskCounts& counts = member_by_id_[activation.task].group->counts;
  ++counts.activations;
  if (activation.is_timed) {
    counts.activation_time.Add(activation.span.length_ns());
    counts.activation_run_time.Add(activation.run_ns);
  }
}

void TaskFigures::Add(const fact::UnmatchedSwap& swap) {
  if (scope_.InRange(swap.at_ns)) {
    TaskCounts& counts = member_by_id_[swap.task].group->counts;
    ++counts.unmatched_swaps;
    counts.missing_swaps += swap.is_first ? 0 : 1;
  }
}

void TaskFigures::Add(const fact::Unfinished& unfinished) {
  const Member& task = member_by_id_[unfinished.task];
  TaskCounts& counts = task.group->counts;
  const auto stall_beyond = [&](int64_t longest_ended_ns) {
    return scope_.FindStall(task.process, unfinished.since_ns,
                            longest_ended_ns);
  };
  switch (unfinished.kind) {
    case fact::Unfinished::kWait:
      counts.unfinished_wait.Offer(stall_beyond(counts.wait.max()));
      [[fallthrough]];
    case fact::Unfinished::kWaitBehindOwnRun:
      return counts.open_wait.Offer(stall_beyond(0));
    case fact::Unfinished::kActivation:
      return counts.open_activation.Offer(stall_beyond(0));
    case fact::Unfinished::kRun:
      break;
  }
  counts.unfinished_run.Offer(stall_beyond(counts.run_time.max()));
  counts.open_run.Offer(stall_beyond(0));
  // A scheduler that stops leaves tasks waiting, but not running. So a run
  // counts however short it is.
  const TimeSpan run = {
      unfinished.since_ns,
      std::min(scope_.pairing.events.Of(task.process).span.end_ns,
               scope_.range.end_ns)};
  if (run.end_ns >= scope_.range.begin_ns &&
      scope_.coverage().IsSeen(task.process, run)) {
    counts.open_run.Offer({task.process, run.begin_ns, run.length_ns()});
  }
  counts.open_activation.Offer(counts.open_run);
}

void TaskFigures::Reset() {
  for (const Member& task : member_by_id_) {
    task.group->counts = {};
    *task.busy = {};
  }
  for (auto& [key, load] : processors_) {
    load = {};
  }
}

std::vector<const TaskName*> TaskFigures::SortedNames() const {
  std::vector<const TaskName*> names;
  for (const TaskName& name : names_) {
    // A name that only notes have used has an index, but no task.
    if (!name.by_program.empty()) {
      names.push_back(&name);
    }
  }
  absl::c_stable_sort(names,
                      [](auto* a, auto* b) { return a->name < b->name; });
  return names;
}

}  // namespace apollo::cyber::perf
