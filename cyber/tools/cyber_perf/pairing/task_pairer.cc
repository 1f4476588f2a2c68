#include "cyber/tools/cyber_perf/pairing/task_pairer.h"

#include <algorithm>

namespace apollo::cyber::perf {

namespace {

// This bounds a task's open runs, and its threads with a wake-up pending.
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

// Removes and returns the wake-up that is pending on a thread, or kNoStamp.
int64_t TakeThreadWake(int processor, TracedTask* task) {
  const auto wake = FindLast(processor, &task->thread_wakes);
  if (wake == task->thread_wakes.end()) {
    return kNoStamp;
  }
  const int64_t stamp_ns = wake->stamp_ns;
  task->thread_wakes.erase(wake);
  return stamp_ns;
}

}  // namespace

TracedTask* TaskPairer::AddTask(int process, absl::string_view name,
                                uint32_t name_index, bool is_shown) {
  const auto id = static_cast<TaskId>(tasks_.size());
  TracedTask& task = tasks_.emplace_back();
  task.id = id;
  task.process = process;
  task.name = name;
  processes_.resize(std::max<size_t>(processes_.size(), process + 1));
  processes_[process].all.push_back(&task);
  sinks_.Publish(fact::NewTask{id, process, name, name_index, is_shown});
  return &task;
}

const TaskPairer::ProcessTasks& TaskPairer::TasksOf(size_t process) const {
  static const ProcessTasks kNone;
  return process < processes_.size() ? processes_[process] : kNone;
}

std::vector<fact::Unfinished> TaskPairer::Unfinished() const {
  std::vector<fact::Unfinished> unfinished;
  for (const TracedTask& task : tasks_) {
    const auto add = [&](fact::Unfinished::Kind kind, int64_t since_ns) {
      if (since_ns != kNoStamp) {
        unfinished.push_back({task.id, kind, since_ns});
      }
    };
    add(fact::Unfinished::kActivation, task.activation_begin_ns);
    if (task.runnable_ns != kNoStamp) {
      add(fact::Unfinished::kWait, task.woken_ns);
      add(fact::Unfinished::kActivation, task.woken_ns);
    }
    for (const TracedTask::OpenRun& run : task.open_runs) {
      add(fact::Unfinished::kRun, run.begin_ns);
      add(fact::Unfinished::kWaitBehindOwnRun, task.woken_ns);
      add(fact::Unfinished::kActivation, run.woken_ns);
    }
  }
  return unfinished;
}

__attribute__((flatten)) void TaskPairer::Add(const Event& event,
                                              TracedTask* task) {
  if (event.step() == SchedPerf::SWAP_IN) {
    SwapIn(event, task);
  } else if (event.step() == SchedPerf::SWAP_OUT) {
    SwapOut(event, /*measured=*/nullptr, task);
  } else if (event.step() == SchedPerf::NOTIFY_IN) {
    Wake(event, task);
  } else if (event.step() == SchedPerf::RT_CREATE) {
    task->created_ns = event.stamp_ns;
  }
}

void TaskPairer::AddMeasured(const Event& swap_out,
                             const RecordedUsage& measured, TracedTask* task) {
  SwapOut(swap_out, &measured, task);
}

void TaskPairer::AddCallback(const fact::CallbackEnd& end, TracedTask* task) {
  if (!end.usage || task->open_runs.size() != 1 ||
      task->open_runs[0].begin_ns > end.callback.begin_ns) {
    return;
  }
  if (!task->measured_callbacks) {
    task->measured_callbacks.emplace();
  }
  task->measured_callbacks->Add({end.callback.begin_ns, end.end_ns},
                                *end.usage);
}

void TaskPairer::Wake(const Event& event, TracedTask* task) {
  task->has_wake_ups = true;
  const int processor = event.scheduling.processor;
  auto& wakes = task->thread_wakes;
  if (!IsThreadProcessor(processor)) {
    if (task->woken_ns == kNoStamp) {
      task->woken_ns = event.stamp_ns;
    }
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

void TaskPairer::SwapIn(const Event& event, TracedTask* task) {
  const int processor = event.scheduling.processor;
  TracedTask::OpenRun run = {processor, TakeThreadWake(processor, task),
                             event.stamp_ns};
  if (run.woken_ns == kNoStamp) {
    run.woken_ns = std::exchange(task->woken_ns, kNoStamp);
  }
  task->runnable_ns = kNoStamp;
  task->measured_callbacks.reset();
  if (task->first_run_ns == kNoStamp) {
    task->first_run_ns = event.stamp_ns;
    task->runs_on_threads = IsThreadProcessor(processor);
  }
  if (WaitBefore(run, *task)) {
    sinks_.Publish(fact::Wait{task->id, {run.woken_ns, run.begin_ns}});
  }

  auto& open = task->open_runs;
  if (open.empty()) {
    processes_[task->process].running.push_back(task);
  }
  // Only on a thread can a task run within itself. Elsewhere a run that is
  // still open has lost its SWAP_OUT.
  auto unmatched =
      IsThreadProcessor(processor) ? open.end() : FindLast(processor, &open);
  if (unmatched == open.end() && open.size() == kMaxOpen) {
    unmatched = open.begin();
  }
  if (unmatched != open.end()) {
    sinks_.Publish(fact::UnmatchedSwap{task->id, unmatched->begin_ns, false});
    open.erase(unmatched);
    task->activation_begin_ns = kNoStamp;
  }
  open.push_back(run);
}

void TaskPairer::SwapOut(const Event& event, const RecordedUsage* measured,
                         TracedTask* task) {
  auto& open = task->open_runs;
  const auto found = FindLast(event.scheduling.processor, &open);
  if (found == open.end() || found->begin_ns > event.stamp_ns) {
    sinks_.Publish(fact::UnmatchedSwap{task->id, event.stamp_ns,
                                       task->first_run_ns == kNoStamp});
    // A pending wake-up led to the SWAP_IN that is missing, not to the next.
    task->woken_ns = task->runnable_ns = task->activation_begin_ns = kNoStamp;
    TakeThreadWake(event.scheduling.processor, task);
    return;
  }
  const TracedTask::OpenRun run = *found;
  open.erase(found);
  if (open.empty()) {
    auto& running = processes_[task->process].running;
    *std::find(running.rbegin(), running.rend(), task) = running.back();
    running.pop_back();
  }
  EndRun(run, event, measured, task);
}

void TaskPairer::EndRun(const TracedTask::OpenRun& run, const Event& swap_out,
                        const RecordedUsage* measured, TracedTask* task) {
  const TimeSpan span = {run.begin_ns, swap_out.stamp_ns};
  fact::Run ended = {task->id,
                     run.processor,
                     span,
                     WaitBefore(run, *task),
                     swap_out.scheduling.state,
                     context_.coverage.IsSeen(task->process, span)};
  if (measured != nullptr && ended.is_timed) {
    ended.usage = Divide(span.length_ns(), measured->usage);
    ended.period_ns = static_cast<int64_t>(measured->period_ns);
  } else if (task->measured_callbacks && ended.is_timed) {
    ended.usage = task->measured_callbacks->UsageOf(span);
  }
  sinks_.Publish(ended);
  task->total_run_ns = SaturatingAdd(task->total_run_ns, span.length_ns());

  const auto end_activation = [&](int64_t begin_ns, int64_t run_ns) {
    const TimeSpan whole = {begin_ns, span.end_ns};
    sinks_.Publish(
        fact::Activation{task->id, whole, run_ns,
                         context_.coverage.IsSeen(task->process, whole)});
  };
  const int64_t begin_ns =
      run.woken_ns != kNoStamp ? run.woken_ns : run.begin_ns;
  if (IsThreadProcessor(run.processor)) {
    task->runs_on_threads = true;
    end_activation(begin_ns, span.length_ns());
    return;
  }
  if (task->activation_begin_ns == kNoStamp) {
    task->activation_begin_ns = begin_ns;
    task->activation_run_ns = 0;
  }
  task->activation_run_ns =
      SaturatingAdd(task->activation_run_ns, span.length_ns());
  if (swap_out.scheduling.state == TaskState::READY) {
    ++task->callbacks;
  } else {
    end_activation(std::exchange(task->activation_begin_ns, kNoStamp),
                   task->activation_run_ns);
  }
}

inline std::optional<int64_t> TaskPairer::WaitBefore(
    const TracedTask::OpenRun& run, const TracedTask& task) const {
  const TimeSpan wait = {run.woken_ns, run.begin_ns};
  if (run.woken_ns == kNoStamp ||
      !context_.coverage.IsSeen(task.process, wait)) {
    return std::nullopt;
  }
  return wait.length_ns();
}

}  // namespace apollo::cyber::perf
