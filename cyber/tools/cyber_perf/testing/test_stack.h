#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_STACK_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_STACK_H_

// For tests: a small system whose runs are measured, to plant faults in.

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/report/explain.h"
#include "cyber/tools/cyber_perf/testing/test_report.h"

namespace apollo::cyber::perf {

// How `fusion` handles one frame. The times follow one another.
struct TestFrame {
  int64_t wait_ns = 100 * kUs;
  int64_t run_ns = 6 * kMs;
  OptionalUsage usage = TestUsage(6 * kMs);
};

// A driver sends /lidar every 200 ms. The reader `fusion`, on processor 0 of
// the process `stack`, sends /objects at the end of each callback, and `other`
// receives that. Each transport takes 1 ms. All three are on one machine.
struct TestStack {
  static constexpr uint64_t kFrames = 20;
  static constexpr int64_t kUsualNs = 8100 * kUs;

  static int64_t SendTime(uint64_t seq) {
    return static_cast<int64_t>(seq) * 200 * kMs;
  }
  static int64_t DispatchTime(uint64_t seq) { return SendTime(seq) + kMs; }

  // Adds only the send and the dispatch of a frame, and returns it.
  TestMessage Deliver(uint64_t seq) {
    TestMessage scan = {"/lidar", 1, seq};
    driver.Send(scan, SendTime(seq));
    last_seq = std::max(last_seq, seq);
    stack.Receive(scan, DispatchTime(seq));
    return scan;
  }

  void SendObjects(uint64_t seq, int64_t at_ns, const TestWork& work) {
    stack.Send({"/objects", 2, seq}, at_ns, work);
    other.Receive({"/objects", 2, seq}, at_ns + kMs);
  }

  void AddFrame(uint64_t seq, const TestFrame& frame = {}) {
    const TestMessage scan = Deliver(seq);
    const int64_t begin_ns = DispatchTime(seq) + frame.wait_ns;
    const int64_t end_ns = begin_ns + frame.run_ns;
    stack.Step(SchedPerf::NOTIFY_IN, "fusion", DispatchTime(seq), 0)
        .Run("fusion", begin_ns - kUs, end_ns + 2 * kUs, TaskState::READY, 0,
             frame.usage)
        .Callback("fusion", scan, begin_ns, end_ns + kUs, frame.usage);
    SendObjects(seq, end_ns,
                {{scan}, "fusion", frame.run_ns, false, frame.usage});
  }

  // Adds sound frames, but for the `count` from seq 7 on.
  void AddOtherFrames(uint64_t count = 1) {
    for (uint64_t seq = 1; seq <= kFrames; ++seq) {
      if (seq < 7 || seq >= 7 + count) {
        AddFrame(seq);
      }
    }
  }

  void WriteTo(const TestDirectory& directory) const {
    const auto write = [&](const char* name, TestTrace trace,
                           const std::string& more) {
      directory.Add(name, trace.SetFormat(format),
                    absl::StrCat("format_version: 1 run_id: '", name,
                                 "' process_name: '", name, "' pid: 1 ", more));
    };
    const auto closed = [&](TestTrace trace) {
      return trace.Close(SendTime(last_seq + 3));
    };
    write("driver", closed(driver), "host: 'car'");
    write("stack", stack_dies ? stack : closed(stack), "host: 'car'");
    write("other", closed(other), other_meta);
  }

  absl::StatusOr<Explanation> TryToExplain(const Question& question,
                                           AnalysisOptions options = {}) const {
    const TestDirectory directory;
    WriteTo(directory);
    options.causes = {"DIR", question};
    return Explain({directory.path()}, options);
  }

  Explanation Explained(const Question& question = {},
                        const AnalysisOptions& options = {}) const {
    const absl::StatusOr<Explanation> result = TryToExplain(question, options);
    EXPECT_TRUE(result.ok()) << result.status();
    return result.value_or(Explanation());
  }

  Explanation ExplainedChain(const Question& question = {}) const {
    AnalysisOptions options;
    options.chains = {{"/lidar", "/objects"}};
    return Explained(question, options);
  }

  Report Reported() const {
    const TestDirectory directory;
    WriteTo(directory);
    AnalysisOptions options;
    options.main_paths = true;
    options.causes = {"DIR"};
    return ReportOn(directory, options);
  }

  TestTrace driver;
  TestTrace stack;
  TestTrace other;
  TraceFormat format = TraceFormat::kCompact;
  // The traces are closed three periods after this frame.
  uint64_t last_seq = 0;
  bool stack_dies = false;
  std::string other_meta = "host: 'car'";
};

// Returns a line such as "fusion PREEMPTED 133000" for each step, with its time
// in microseconds, to the nearest ten. Shorter steps are left out.
inline std::string Steps(const Explanation& explanation) {
  std::string text;
  int64_t sum_ns = 0;
  for (const Step& step : explanation.steps()) {
    sum_ns += step.length_ns();
    if (step.length_ns() >= 10 * kUs) {
      absl::StrAppend(&text, step.stage(), step.in_worker() ? " worker " : " ",
                      Step::Kind_Name(step.kind()), " ",
                      (step.length_ns() + 5 * kUs) / (10 * kUs) * 10, "\n");
    }
  }
  EXPECT_EQ(sum_ns, explanation.total_ns());
  return text;
}

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_STACK_H_
