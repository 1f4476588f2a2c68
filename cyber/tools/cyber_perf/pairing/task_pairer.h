#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_TASK_PAIRER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_TASK_PAIRER_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/usage.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

namespace apollo::cyber::perf {

// One task of one process, as of the latest event.
struct TracedTask {
  struct OpenRun {
    int processor;
    // It is kNoStamp if no wake-up led to the run.
    int64_t woken_ns;
    int64_t begin_ns;
  };
  struct ThreadWake {
    int processor;
    int64_t stamp_ns;
  };

  TaskId id = 0;
  int process = 0;
  absl::string_view name;

  // The innermost is the last.
  std::vector<OpenRun> open_runs;
  // The first NOTIFY_IN that has not led to a run yet.
  int64_t woken_ns = kNoStamp;
  // A timer has such a wake-up for each thread that runs it.
  std::vector<ThreadWake> thread_wakes;
  // Like `woken_ns`, but only for a wake-up that came between two runs. One
  // that comes within a run need not lead to another.
  int64_t runnable_ns = kNoStamp;
  int64_t activation_begin_ns = kNoStamp;
  int64_t activation_run_ns = 0;

  // These tell what kind of task it is, from all its events so far.
  bool runs_on_threads = false;
  bool has_wake_ups = false;
  // These runs ended READY, as a callback does.
  int64_t callbacks = 0;
  int64_t created_ns = kNoStamp;
  int64_t first_run_ns = kNoStamp;
  int64_t total_run_ns = 0;

  // It is set if a measured callback has ended within the only open run.
  std::optional<CallbacksOfRun> measured_callbacks;
};

// Pairs scheduler events, and publishes waits, runs and activations.
class TaskPairer {
 public:
  struct ProcessTasks {
    std::vector<const TracedTask*> all;
    // These are between a SWAP_IN and its SWAP_OUT.
    std::vector<const TracedTask*> running;
  };

  TaskPairer(const PairingContext& context, FactSinks sinks)
      : context_(context), sinks_(std::move(sinks)) {}

  // The result lives as long as this does, and so must `name`.
  TracedTask* AddTask(int process, absl::string_view name, uint32_t name_index,
                      bool is_shown);

  void Add(const Event& event, TracedTask* task);
  // Takes the place of Add() for a SWAP_OUT that was measured.
  void AddMeasured(const Event& swap_out, const RecordedUsage& measured,
                   TracedTask* task);
  // Notes a measured callback of the reader that has the task's name.
  static void AddCallback(const fact::CallbackEnd& end, TracedTask* task);

  const ProcessTasks& TasksOf(size_t process) const;

  std::vector<fact::Unfinished> Unfinished() const;

 private:
  void Wake(const Event& event, TracedTask* task);
  void SwapIn(const Event& event, TracedTask* task);
  // `measured` may be null.
  void SwapOut(const Event& event, const RecordedUsage* measured,
               TracedTask* task);
  void EndRun(const TracedTask::OpenRun& run, const Event& swap_out,
              const RecordedUsage* measured, TracedTask* task);
  std::optional<int64_t> WaitBefore(const TracedTask::OpenRun& run,
                                    const TracedTask& task) const;

  const PairingContext& context_;
  const FactSinks sinks_;
  std::deque<TracedTask> tasks_;
  std::vector<ProcessTasks> processes_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_TASK_PAIRER_H_
