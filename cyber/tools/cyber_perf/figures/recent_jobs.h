#ifndef CYBER_TOOLS_CYBER_PERF_FIGURES_RECENT_JOBS_H_
#define CYBER_TOOLS_CYBER_PERF_FIGURES_RECENT_JOBS_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// Work that a task began and handed over, up to its last send.
struct Job {
  // `work` must have a handover.
  static Job Of(const fact::Work& work);

  int64_t begin_ns;
  // Its time on all its threads, without the waits between them.
  fact::Usage whole;
  // Its time on the last thread, and the part of that on a CPU.
  TimeSpan last;
  int64_t last_cpu_ns;
  // Whether `last` lies in a run of the task itself, whose load then has it.
  bool is_in_own_run = false;
};

// Holds the latest jobs of one task back. Each send tells of all of its job so
// far, so only a job's last send may count.
class RecentJobs {
 public:
  // Returns an older job, if one has to make room.
  std::optional<Job> Add(const Job& job);
  // Notes a run of the task.
  void AddRun(TimeSpan run, uint32_t thread);
  std::vector<Job> TakeAll() { return std::exchange(jobs_, {}); }

 private:
  std::vector<Job> jobs_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_FIGURES_RECENT_JOBS_H_
