#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_TASK_TRACKER_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_TASK_TRACKER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/report/histogram.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/time_series.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

class ReportWriter;
struct TaskState;

// All the tasks of one name.
struct TaskGroup {
  struct Figures {
    int64_t runs = 0;
    int64_t callbacks = 0;
    int64_t activations = 0;
    int64_t unmatched_swaps = 0;
    int64_t total_run_ns = 0;
    Histogram run_time;
    Histogram wait;
    Histogram activation_time;
    Histogram activation_run_time;
    WorstSample worst_run;
    WorstSample worst_wait;
    TimeSeries run_over_time;
  };

  std::string name;
  bool shown = true;
  Figures figures;
  std::vector<const TaskState*> members;
};

// A pinned processor's figures.
struct ProcessorLoad {
  int64_t runs = 0;
  int64_t busy_ns = 0;
};

// One task of one process.
struct TaskState {
  struct Run {
    int processor;
    int64_t notified_ns;
    int64_t begin_ns;
  };
  struct Wake {
    int processor;
    int64_t stamp_ns;
  };

  TaskGroup* group = nullptr;
  int process = 0;

  // Innermost last.
  std::vector<Run> open_runs;
  // The first pending NOTIFY_IN. A timer has one for each thread that runs it.
  int64_t notified_ns = kNoStamp;
  std::vector<Wake> thread_wakes;
  // The first of those that came while it was not running, and so needs a run.
  int64_t runnable_ns = kNoStamp;
  int64_t activation_begin_ns = kNoStamp;
  int64_t activation_run_ns = 0;
  std::vector<std::pair<int, ProcessorLoad*>> pinned_to;

  // What kind of task it is, over the whole trace.
  bool on_thread = false;
  bool is_notified = false;
  bool yields_ready = false;
  int64_t total_run_ns = 0;
};

// Turns scheduler events into runs, waits and activations.
class TaskTracker {
 public:
  explicit TaskTracker(const Scope& scope) : scope_(scope) {}

  // Groups are numbered in the order of these calls.
  void AddGroup(std::string name, bool shown);
  size_t group_count() const { return groups_.size(); }

  // The result lives as long as the tracker.
  TaskState* AddTask(size_t group, int process);

  void Add(const Event& event, TaskState* task);

  // The tasks of a process that are between a SWAP_IN and its SWAP_OUT.
  const std::vector<const TaskState*>& Running(int process) const;

  // `spans` has the time in which each process has events.
  void Fill(const std::vector<TimeSpan>& spans, ReportWriter* writer) const;
  void ResetFigures();

 private:
  void Notify(const Event& event, TaskState* task);
  void SwapIn(const Event& event, TaskState* task);
  void SwapOut(const Event& event, TaskState* task);
  void CountRun(const TaskState::Run& run, const Event& swap_out,
                TaskState* task);
  void CountActivation(TimeSpan span, int64_t run_ns, TaskState* task);
  ProcessorLoad* PinnedProcessor(int processor, TaskState* task);

  // Whether no event of the task can be missing from the span.
  bool IsSeen(const TaskState& task, int64_t begin_ns, int64_t end_ns) const {
    return !scope_.processes[task.process].blind.Overlap(begin_ns, end_ns);
  }

  void FillTask(const TaskGroup& group, ReportWriter* writer) const;

  const Scope& scope_;
  std::deque<TaskGroup> groups_;
  std::deque<TaskState> tasks_;
  // By process.
  std::vector<std::vector<const TaskState*>> running_;
  // By process and processor.
  std::map<std::pair<int, int>, ProcessorLoad> processors_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_TASK_TRACKER_H_
