#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_RUNS_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_RUNS_H_

// For tests: tasks whose runs all divide their time alike.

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

// Returns a compact trace in which the reader "t" has 100 callbacks, one every
// 50 ms. An empty run follows each of the first `empty_runs`.
inline TestTrace TestReader(int64_t run_ns, const OptionalUsage& usage,
                            int empty_runs = 100) {
  TestTrace trace;
  for (int i = 0; i < 100; ++i) {
    const int64_t at_ns = i * 50 * kMs;
    const int64_t end_ns = at_ns + run_ns;
    trace.Run("t", at_ns, end_ns, TaskState::READY, -1, usage);
    if (i < empty_runs) {
      trace.Run("t", end_ns + kUs, end_ns + 3 * kUs, TaskState::DATA_WAIT, -1,
                TestUsage(2 * kUs));
    }
  }
  return trace.SetFormat(TraceFormat::kCompact);
}

// Returns work in which "t" computed for 1 ms, and which then waited for 1 ms
// until another thread took it up, `taken_ns` before the send.
inline TestWork HandedOver(int64_t taken_ns, const event::ThreadUsage& usage) {
  return {
      {},
      "t",
      2 * kMs + taken_ns,
      /*omits_causes=*/false,
      usage,
      event::Handover{static_cast<uint64_t>(taken_ns), kMs, TestUsage(kMs)}};
}

// Returns a TestReader() whose callbacks of 1 ms each hand such work over.
inline TestTrace TestWorker(int64_t job_ns, event::ThreadUsage usage) {
  TestTrace trace = TestReader(kMs, TestUsage(kMs));
  ++usage.thread;
  for (uint64_t i = 0; i < 100; ++i) {
    trace.Send({"/out", 1, i + 1}, i * 50 * kMs + 2 * kMs + job_ns,
               HandedOver(job_ns, usage));
  }
  return trace;
}

// Returns a compact trace with one callback of "t". It computes for 1 ms in
// each of two runs, and sleeps for 8 ms between them.
inline TestTrace TestSleeper() {
  TestTrace trace;
  trace.Run("t", 0, kMs, TaskState::SLEEP, -1, TestUsage(kMs));
  trace.Callback("t", {"/a", 1, 1}, 0, 10 * kMs, TestUsage(2 * kMs));
  trace.Run("t", 9 * kMs, 10 * kMs, TaskState::READY, -1, TestUsage(kMs));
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
