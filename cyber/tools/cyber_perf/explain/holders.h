#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_HOLDERS_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_HOLDERS_H_

#include <cstdint>

#include "cyber/tools/cyber_perf/explain/history.h"
#include "cyber/tools/cyber_perf/explain/step.h"
#include "cyber/tools/cyber_perf/pairing/coverage.h"

namespace apollo::cyber::perf {

// Finds out who had what a task was waiting for, from the runs of other tasks.
// In each function, the task waited for `waited_ns` within `window`.
class HolderFinder {
 public:
  // Both must outlive this.
  HolderFinder(const History& history, const Coverage& coverage)
      : history_(history), coverage_(coverage) {}

  // Looks in all processes of the machine. `usage` is that of the waiting work.
  Holders OfCpu(int process, const fact::Usage& usage, TimeSpan window,
                int64_t waited_ns) const;

  // `next` is the run or the job that got the processor in the end.
  Holders OfProcessor(const Stint& next, TimeSpan window,
                      int64_t waited_ns) const;

  // Finds another thread's run that lasted about as long as a block, and ended
  // in time to end it. That may be chance.
  Holders OfLock(int process, const fact::Usage& usage, TimeSpan window,
                 int64_t waited_ns) const;

 private:
  const History& history_;
  const Coverage& coverage_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_HOLDERS_H_
