#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_CAR_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_CAR_H_

// For tests: a small system whose flows are recorded.

#include <cstdint>
#include <vector>

#include "cyber/tools/cyber_perf/testing/test_trace.h"

namespace apollo::cyber::perf {

// A driver sends /lidar every 100 ms. The reader `planner` works on each frame
// in a job that overlaps the next, and sends /plan. The timer `control` sends
// /cmd every 20 ms from the newest plan, and `canbus` reads that. Each
// transport takes 1 ms. The traces are those of the driver, the planner, and
// the other two.
struct TestCar {
  static constexpr int64_t kQueueNs = 4 * kMs;
  static constexpr int64_t kWorkNs = 150 * kMs;
  // The plan arrives 156 ms after its frame, and five commands rest on it.
  static constexpr int64_t kReactionNs = 163 * kMs;
  static constexpr int64_t kOldestNs = kReactionNs + 80 * kMs;

  std::vector<TestTrace> Traces() const {
    std::vector<TestTrace> traces(3);
    uint64_t commands = 0;
    TestMessage plan = {"/plan", 2, 0};
    for (uint64_t seq = 1; seq <= frames; ++seq) {
      const int64_t at_ns = static_cast<int64_t>(seq) * 100 * kMs;
      const TestMessage frame = {"/lidar", 1, seq};
      traces[0].Send(frame, at_ns, {{}, "driver", 2 * kMs});
      traces[1].Receive(frame, at_ns + kMs);
      if (seq != skipped_frame) {
        const int64_t begin_ns = at_ns + kMs + kQueueNs;
        ++plan.seq;
        traces[1]
            .Callback("planner", frame, begin_ns, begin_ns + kUs)
            .Send(plan, begin_ns + kWorkNs,
                  seq > frames_with_causes
                      ? TestWork()
                      : TestWork{{frame}, "planner", kWorkNs});
        traces[2].Receive(plan, begin_ns + kWorkNs + kMs);
      }
      for (int64_t tick_ns = at_ns + 160 * kMs; tick_ns < at_ns + 260 * kMs;
           tick_ns += 20 * kMs) {
        const TestMessage command = {"/cmd", 3, ++commands};
        traces[2]
            .Send(command, tick_ns + 2 * kMs, {{plan}, "control", 2 * kMs})
            .Receive(command, tick_ns + 3 * kMs)
            .Callback("canbus", command, tick_ns + 4 * kMs, tick_ns + 9 * kMs);
      }
    }
    for (TestTrace& trace : traces) {
      trace.SetFormat(TraceFormat::kCompact);
    }
    return traces;
  }

  uint64_t frames = 50;
  // The planner has no callback for this one.
  uint64_t skipped_frame = 0;
  // Later plans come from a thread that was not handed its causes.
  uint64_t frames_with_causes = UINT64_MAX;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_CAR_H_
