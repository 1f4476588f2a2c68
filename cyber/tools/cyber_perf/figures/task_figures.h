#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_TASK_FIGURES_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_TASK_FIGURES_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/histogram.h"
#include "cyber/tools/cyber_perf/base/time_series.h"
#include "cyber/tools/cyber_perf/figures/recent_jobs.h"
#include "cyber/tools/cyber_perf/figures/scope.h"
#include "cyber/tools/cyber_perf/figures/usage_counts.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

struct TaskCounts {
  // A run that finds nothing to work on is shorter than this.
  static constexpr int64_t kEmptyRunNs = 50'000;

  void Add(const TaskCounts& other);

  // Returns the parts of the runs, without the empty ones of a reader's task.
  UsageCounts RunUsage() const;

  int64_t runs = 0;
  int64_t callbacks = 0;
  int64_t activations = 0;
  int64_t unmatched_swaps = 0;
  // These are the unmatched swaps that the start of the trace does not explain.
  int64_t missing_swaps = 0;
  // These led to an empty run, and came after the last callback.
  int64_t wake_ups_in_vain = 0;
  int64_t total_run_ns = 0;
  // Runs and activations that could not be timed are in none of these.
  Histogram run_time;
  Histogram wait;
  Histogram activation_time;
  Histogram activation_run_time;
  WorstSample worst_run;
  WorstSample worst_wait;
  TimeSeries run_over_time;
  // These are the longest stalls.
  StallSpan unfinished_run;
  StallSpan unfinished_wait;
  // These are the longest that had not ended, even if others took as long.
  StallSpan open_run;
  StallSpan open_wait;
  StallSpan open_activation;
  // A timer's longest period, and the runs that took longer than theirs.
  int64_t period_ns = 0;
  int64_t overruns = 0;
  // The brief runs that ended in a wait for data, which may be empty, and the
  // other runs. RunUsage() decides.
  UsageCounts idle_usage;
  UsageCounts usage;
  // The callbacks of the reader that has its name.
  UsageCounts callback_usage;
  // The work that it began and handed over.
  Histogram job_time;
  UsageCounts job_usage;
};

// The tasks of one name in some processes.
struct TaskGroup {
  // The time of one process's runs within the range, and its part on a CPU.
  struct Busy {
    int64_t run_ns = 0;
    int64_t cpu_ns = 0;
    // The time on a CPU of its jobs, outside of those runs.
    int64_t job_cpu_ns = 0;
  };

  void Add(const TaskGroup& other);

  // Returns how many processors its tasks kept busy while any of their
  // processes lived. Each is taken to be as busy when unseen as when seen.
  double Load(const Scope& scope, int64_t Busy::*time) const;

  bool runs_on_threads = false;
  // This has an entry for each of the processes.
  std::map<int, Busy> busy_by_process;
  // The process and the number of each pinned processor that it has run on.
  std::set<std::pair<int, int>> pinned_to;
  TaskCounts counts;
};

struct TaskName {
  absl::string_view name;
  bool is_shown = true;
  // The key is Life::program.
  std::map<int, TaskGroup> by_program;
  // If set, this entry also takes all later processes without a .meta file.
  std::optional<int> overflow_program;
};

struct ProcessorLoad {
  int64_t runs = 0;
  int64_t busy_ns = 0;
};

// The figures of all tasks and pinned processors.
class TaskFigures {
 public:
  explicit TaskFigures(const Scope& scope) : scope_(scope) {}

  void Add(const fact::NewTask& task);
  void Add(const fact::Wait& wait);
  void Add(const fact::Run& run);
  void Add(const fact::Activation& activation);
  void Add(const fact::UnmatchedSwap& swap);
  void Add(const fact::CallbackEnd& end);
  void Add(const fact::Work& work);
  // This comes after the other facts, as it is judged by them.
  void Add(const fact::Unfinished& unfinished);

  // This comes after the facts, and before the figures are read.
  void Finish();
  // Starts the figures anew, but remembers the tasks and the processors.
  void Reset();

  std::vector<const TaskName*> SortedNames() const;
  // The key is as in TaskGroup::pinned_to.
  const std::map<std::pair<int, int>, ProcessorLoad>& processors() const {
    return processors_;
  }

 private:
  struct Member {
    TaskGroup* group;
    TaskGroup::Busy* busy;
    int process;
    // Whether any of its runs or callbacks has been.
    bool is_measured = false;
    RecentJobs jobs = {};
    // A task seldom changes its processor, so the last one's load is kept here.
    int processor = -1;
    ProcessorLoad* load = nullptr;
  };

  // Returns null if the process has no such task.
  Member* Find(absl::string_view name, int process);
  static void AddUsage(int64_t length_ns,
                       const std::optional<fact::Usage>& usage,
                       const Member& task, UsageCounts* counts);
  void AddJob(const Job& job, const Member& task) const;
  // Returns how much of a stretch's time on a CPU lies within the range.
  int64_t CpuNsInRange(TimeSpan stretch, int64_t cpu_ns) const;
  void AddToLoad(const fact::Run& run, const Member& task) const;
  void AddToProcessor(const fact::Run& run, Member* task);

  const Scope& scope_;
  std::deque<TaskName> names_;
  std::vector<Member> member_by_id_;
  absl::flat_hash_map<std::pair<absl::string_view, int>, TaskId> id_by_name_;
  std::map<std::pair<int, int>, ProcessorLoad> processors_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_TASK_FIGURES_H_
