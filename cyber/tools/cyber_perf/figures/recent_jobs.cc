#include "cyber/tools/cyber_perf/figures/recent_jobs.h"

#include <algorithm>
#include <cstdlib>

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxJobs = 32;

// Jobs have no ids, but two sends of one were taken up at the same time. That
// time is worked out from each send, with an error that grows with the job.
bool Continues(const Job& later, const Job& earlier) {
  const int64_t error_ns = 10'000 + later.last.length_ns() / 1000;
  return later.whole.thread == earlier.whole.thread &&
         std::abs(later.last.begin_ns - earlier.last.begin_ns) <=
             std::min(error_ns, earlier.last.length_ns() / 2);
}

}  // namespace

Job Job::Of(const fact::Work& work) {
  const fact::Usage& last = work.usage->last;
  const auto& [earlier, wait] = *work.usage->handover;
  fact::Usage whole = last;
  whole.cpu_ns += earlier.cpu_ns;
  whole.preempted_ns += earlier.preempted_ns;
  whole.blocked_ns += earlier.blocked_ns;
  whole.major_faults += earlier.major_faults;
  whole.is_undivided |= earlier.is_undivided;
  return {*work.begin_ns, whole, {wait.end_ns, work.send.sent_ns}, last.cpu_ns};
}

std::optional<Job> RecentJobs::Add(const Job& job) {
  for (Job& known : jobs_) {
    if (Continues(job, known)) {
      known = job;
      return std::nullopt;
    }
  }
  jobs_.push_back(job);
  if (jobs_.size() <= kMaxJobs) {
    return std::nullopt;
  }
  const Job oldest = jobs_.front();
  jobs_.erase(jobs_.begin());
  return oldest;
}

void RecentJobs::AddRun(TimeSpan run, uint32_t thread) {
  for (Job& job : jobs_) {
    job.is_in_own_run |= job.whole.thread == thread &&
                         run.Contains(job.last.begin_ns) &&
                         run.Contains(job.last.end_ns);
  }
}

}  // namespace apollo::cyber::perf
