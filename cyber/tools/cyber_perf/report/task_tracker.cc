#include "cyber/tools/cyber_perf/report/task_tracker.h"

#include <algorithm>
#include <set>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/report/observer.h"
#include "cyber/tools/cyber_perf/report/report_writer.h"

namespace apollo::cyber::perf {

namespace {

// For one task: runs that are open at once, and threads with a wake-up pending.
constexpr size_t kMaxOpen = 1024;

// Finds the last element that is on `processor`.
template <typename T>
auto FindLast(int processor, std::vector<T>* elements) {
  for (auto element = elements->end(); element != elements->begin();) {
    if ((--element)->processor == processor) {
      return element;
    }
  }
  return elements->end();
}

bool IsThread(int processor) { return processor >= kFirstThreadProcessor; }

// Keeps the longest of the group's.
void FillStalls(const TaskState& member, const ReportWriter& writer,
                Task* task) {
  const auto wait =
      writer.StallOf(member.process, member.runnable_ns, task->wait().max_ns());
  if (wait && wait->length_ns() > task->unfinished_wait().length_ns()) {
    *task->mutable_unfinished_wait() = *wait;
  }
  for (const TaskState::Run& open : member.open_runs) {
    const auto run = writer.StallOf(member.process, open.begin_ns,
                                    task->run_time().max_ns());
    if (run && run->length_ns() > task->unfinished_run().length_ns()) {
      *task->mutable_unfinished_run() = *run;
    }
  }
}

}  // namespace

void TaskTracker::AddGroup(std::string name, bool shown) {
  groups_.push_back({std::move(name), shown, {}, {}});
}

TaskState* TaskTracker::AddTask(size_t group, int process) {
  TaskState& task = tasks_.emplace_back();
  task.group = &groups_[group];
  task.process = process;
  task.group->members.push_back(&task);
  running_.resize(std::max<size_t>(running_.size(), process + 1));
  return &task;
}

const std::vector<const TaskState*>& TaskTracker::Running(int process) const {
  static const std::vector<const TaskState*> kNone;
  return static_cast<size_t>(process) < running_.size() ? running_[process]
                                                        : kNone;
}

void TaskTracker::Add(const Event& event, TaskState* task) {
  if (event.id == kSwapIn) {
    SwapIn(event, task);
  } else if (event.id == kSwapOut) {
    SwapOut(event, task);
  } else if (event.id == kNotifyIn) {
    Notify(event, task);
  }
}

void TaskTracker::Notify(const Event& event, TaskState* task) {
  task->is_notified = true;
  const int processor = event.scheduling.processor;
  auto& wakes = task->thread_wakes;
  if (!IsThread(processor)) {
    task->notified_ns =
        task->notified_ns == kNoStamp ? event.stamp_ns : task->notified_ns;
    if (task->runnable_ns == kNoStamp && task->open_runs.empty()) {
      task->runnable_ns = event.stamp_ns;
    }
  } else if (FindLast(processor, &wakes) == wakes.end()) {
    if (wakes.size() == kMaxOpen) {
      wakes.erase(wakes.begin());
    }
    wakes.push_back({processor, event.stamp_ns});
  }
}

void TaskTracker::SwapIn(const Event& event, TaskState* task) {
  TaskGroup::Figures& figures = task->group->figures;
  TaskState::Run run = {event.scheduling.processor, kNoStamp, event.stamp_ns};
  task->runnable_ns = kNoStamp;
  if (const auto wake = FindLast(run.processor, &task->thread_wakes);
      wake != task->thread_wakes.end()) {
    run.notified_ns = wake->stamp_ns;
    task->thread_wakes.erase(wake);
  } else {
    run.notified_ns = std::exchange(task->notified_ns, kNoStamp);
  }
  if (run.notified_ns != kNoStamp && scope_.Counts(run.begin_ns) &&
      IsSeen(*task, run.notified_ns, run.begin_ns)) {
    const int64_t wait_ns = run.begin_ns - run.notified_ns;
    figures.wait.Add(wait_ns);
    figures.worst_wait.Offer({wait_ns, run.notified_ns, 0, task->process});
  }

  auto& open = task->open_runs;
  if (open.empty()) {
    running_[task->process].push_back(task);
  }
  // Only on a thread can a task run within itself.
  auto unfinished =
      IsThread(run.processor) ? open.end() : FindLast(run.processor, &open);
  unfinished = unfinished == open.end() && open.size() == kMaxOpen
                   ? open.begin()
                   : unfinished;
  if (unfinished != open.end()) {
    figures.unmatched_swaps += scope_.Counts(unfinished->begin_ns) ? 1 : 0;
    open.erase(unfinished);
    task->activation_begin_ns = kNoStamp;
  }
  open.push_back(run);
}

void TaskTracker::SwapOut(const Event& event, TaskState* task) {
  auto& open = task->open_runs;
  const auto found = FindLast(event.scheduling.processor, &open);
  if (found == open.end() || found->begin_ns > event.stamp_ns) {
    task->group->figures.unmatched_swaps +=
        scope_.Counts(event.stamp_ns) ? 1 : 0;
    // The missing SWAP_IN took the wake-up with it.
    task->notified_ns = task->runnable_ns = kNoStamp;
    task->activation_begin_ns = kNoStamp;
    if (const auto wake =
            FindLast(event.scheduling.processor, &task->thread_wakes);
        wake != task->thread_wakes.end()) {
      task->thread_wakes.erase(wake);
    }
    return;
  }
  const TaskState::Run run = *found;
  open.erase(found);
  if (open.empty()) {
    auto& running = running_[task->process];
    *std::find(running.rbegin(), running.rend(), task) = running.back();
    running.pop_back();
  }
  CountRun(run, event, task);

  const int64_t run_ns = event.stamp_ns - run.begin_ns;
  const int64_t woken_ns =
      run.notified_ns != kNoStamp ? run.notified_ns : run.begin_ns;
  task->total_run_ns = SaturatingAdd(task->total_run_ns, run_ns);
  if (IsThread(run.processor)) {
    task->on_thread = true;
    CountActivation({woken_ns, event.stamp_ns}, run_ns, task);
    return;
  }
  if (task->activation_begin_ns == kNoStamp) {
    task->activation_begin_ns = woken_ns;
    task->activation_run_ns = 0;
  }
  task->activation_run_ns = SaturatingAdd(task->activation_run_ns, run_ns);
  if (event.scheduling.state == kStateReady) {
    task->yields_ready = true;
  } else {
    CountActivation(
        {std::exchange(task->activation_begin_ns, kNoStamp), event.stamp_ns},
        task->activation_run_ns, task);
  }
}

void TaskTracker::CountRun(const TaskState::Run& run, const Event& swap_out,
                           TaskState* task) {
  const int64_t end_ns = swap_out.stamp_ns;
  // Where events are missing, the two swaps may belong to different runs.
  const bool timed = IsSeen(*task, run.begin_ns, end_ns);
  const bool counted = scope_.Counts(run.begin_ns);
  if (IsPinned(run.processor)) {
    ProcessorLoad* load = PinnedProcessor(run.processor, task);
    const int64_t in_range_ns =
        std::min(end_ns, scope_.to_ns) - std::max(run.begin_ns, scope_.from_ns);
    load->runs += counted ? 1 : 0;
    load->busy_ns = SaturatingAdd(load->busy_ns,
                                  timed && in_range_ns > 0 ? in_range_ns : 0);
  }
  if (!counted || !task->group->shown) {
    return;
  }
  TaskGroup::Figures& figures = task->group->figures;
  ++figures.runs;
  figures.callbacks += swap_out.scheduling.state == kStateReady ? 1 : 0;
  if (!timed) {
    return;
  }
  const int64_t run_ns = end_ns - run.begin_ns;
  figures.total_run_ns = SaturatingAdd(figures.total_run_ns, run_ns);
  figures.run_time.Add(run_ns);
  figures.worst_run.Offer({run_ns, run.begin_ns, 0, task->process});
  figures.run_over_time.AddSpan(scope_.grid, {run.begin_ns, end_ns});
  if (scope_.observer != nullptr) {
    const bool has_wait = run.notified_ns != kNoStamp &&
                          IsSeen(*task, run.notified_ns, run.begin_ns);
    scope_.observer->OnRun({task->group->name, task->process, run.processor,
                            run.begin_ns, end_ns, has_wait,
                            has_wait ? run.begin_ns - run.notified_ns : 0,
                            swap_out.scheduling.state});
  }
}

void TaskTracker::CountActivation(TimeSpan span, int64_t run_ns,
                                  TaskState* task) {
  if (!scope_.Counts(span.begin_ns)) {
    return;
  }
  TaskGroup::Figures& figures = task->group->figures;
  ++figures.activations;
  if (IsSeen(*task, span.begin_ns, span.end_ns)) {
    figures.activation_time.Add(span.end_ns - span.begin_ns);
    figures.activation_run_time.Add(run_ns);
  }
}

ProcessorLoad* TaskTracker::PinnedProcessor(int processor, TaskState* task) {
  auto& pinned = task->pinned_to;
  const auto place = std::partition_point(
      pinned.begin(), pinned.end(),
      [&](const auto& known) { return known.first < processor; });
  if (place != pinned.end() && place->first == processor) {
    return place->second;
  }
  return pinned
      .emplace(place, processor, &processors_[{task->process, processor}])
      ->second;
}

void TaskTracker::Fill(const std::vector<TimeSpan>& spans,
                       ReportWriter* writer) const {
  std::multimap<absl::string_view, const TaskGroup*> by_name;
  for (const TaskGroup& group : groups_) {
    by_name.emplace(group.name, &group);
  }
  std::map<const ProcessorLoad*, Processor*> entries;
  for (const auto& [key, load] : processors_) {
    Processor* processor = entries[&load] = writer->report().add_processors();
    processor->set_path(writer->PathOf(key.first));
    processor->set_id(key.second);
    processor->set_runs(load.runs);
    processor->set_busy_ns(load.busy_ns);
    const int64_t span_ns = spans[key.first].end_ns - spans[key.first].begin_ns;
    if (span_ns > 0) {
      processor->set_utilization(std::min(
          1.0,
          static_cast<double>(load.busy_ns) / static_cast<double>(span_ns)));
    }
  }
  for (const auto& [name, group] : by_name) {
    for (const TaskState* task : group->members) {
      for (const auto& [id, load] : task->pinned_to) {
        entries[load]->add_tasks(group->name);
      }
    }
    if (group->shown) {
      FillTask(*group, writer);
    }
  }
}

void TaskTracker::FillTask(const TaskGroup& group, ReportWriter* writer) const {
  const TaskGroup::Figures& figures = group.figures;
  Task* task = writer->report().add_tasks();
  task->set_name(group.name);
  task->set_runs(figures.runs);
  task->set_callbacks(figures.callbacks);
  task->set_activations(figures.activations);
  task->set_unmatched_swaps(figures.unmatched_swaps);
  task->set_total_run_ns(figures.total_run_ns);
  if (const int64_t span_ns =
          writer->report().end_ns() - writer->report().begin_ns();
      span_ns > 0) {
    task->set_load(static_cast<double>(figures.total_run_ns) /
                   static_cast<double>(span_ns));
  }
  writer->Fill(figures.run_time, task->mutable_run_time());
  writer->Fill(figures.wait, task->mutable_wait());
  writer->Fill(figures.activation_time, task->mutable_activation_time());
  writer->Fill(figures.activation_run_time,
               task->mutable_activation_run_time());
  writer->Fill(figures.worst_run, task->mutable_worst_run());
  writer->Fill(figures.worst_wait, task->mutable_worst_wait());
  if (writer->detailed()) {
    writer->Fill(figures.run_over_time, task->mutable_run_over_time());
  }

  std::set<int> processors;
  for (const TaskState* member : group.members) {
    FillStalls(*member, *writer, task);
    task->add_paths(writer->PathOf(member->process));
    task->set_on_thread(task->on_thread() || member->on_thread);
    for (const auto& [id, load] : member->pinned_to) {
      processors.insert(id);
    }
  }
  task->mutable_processors()->Add(processors.begin(), processors.end());

  if (figures.unmatched_swaps > 0) {
    writer->Warn(
        WarningKind::kUnmatchedSwaps, group.name, ": ",
        Counted(figures.unmatched_swaps, "unmatched swap"),
        " (a SWAP_OUT without its SWAP_IN, or the reverse). The trace begins "
        "within a run, or events were dropped; such runs are left out.");
  }
  if (const int64_t untimed = figures.runs - figures.run_time.count();
      untimed > 0) {
    writer->Warn(WarningKind::kUntimedRuns, group.name, ": ",
                 Counted(untimed, "run"),
                 " fell where events were dropped, and could not be timed. The "
                 "task's load is higher than shown.");
  }
}

void TaskTracker::ResetFigures() {
  for (TaskGroup& group : groups_) {
    group.figures = {};
  }
  for (auto& [key, load] : processors_) {
    load = {};
  }
}

}  // namespace apollo::cyber::perf
