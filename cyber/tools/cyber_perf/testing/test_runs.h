#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_RUNS_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_RUNS_H_

// For tests: a task whose runs all divide their time alike.

#include <cstdint>

#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {

// Returns a compact trace in which the task "t" runs 100 times, every 10 ms.
inline TestTrace TestRuns(int64_t run_ns, const OptionalUsage& usage) {
  TestTrace trace;
  for (int64_t at_ns = 0; at_ns < kSecond; at_ns += 10 * kMs) {
    trace.Run("t", at_ns, at_ns + run_ns, TaskState::DATA_WAIT, -1, usage);
  }
  return trace.SetFormat(TraceFormat::kCompact);
}

// Returns a usage from a kernel that tells only the time on a CPU.
constexpr event::ThreadUsage Undivided(int64_t cpu_ns) {
  event::ThreadUsage usage = TestUsage(cpu_ns);
  usage.is_undivided = true;
  return usage;
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_RUNS_H_
