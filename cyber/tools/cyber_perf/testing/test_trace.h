#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_

// For tests: traces written line by line, and a directory to hold them.

#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/string_view.h"

#include "cyber/testing/temporary_directory.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

constexpr int64_t kUs = 1'000;
constexpr int64_t kMs = 1'000'000;
constexpr int64_t kSecond = 1'000'000'000;

// The times of a TestTrace count from here. No double holds this number.
constexpr int64_t kTestEpochNs = 1'800'000'000'000'000'001;

// The trace of one process. Lines may be added in any order; the text has them
// in the order of their times.
class TestTrace {
 public:
  explicit TestTrace(int64_t opening_ns = 0) : opening_ns_(opening_ns) {}

  TestTrace& Stage(TransPerf stage, absl::string_view channel, uint64_t seq,
                   int64_t at_ns);
  TestTrace& Send(absl::string_view channel, uint64_t seq, int64_t at_ns) {
    return Stage(TransPerf::TRANSMIT_BEGIN, channel, seq, at_ns);
  }
  TestTrace& Receive(absl::string_view channel, uint64_t seq, int64_t at_ns) {
    return Stage(TransPerf::DISPATCH, channel, seq, at_ns);
  }

  TestTrace& Step(SchedPerf step, absl::string_view task, int64_t at_ns,
                  int processor = -1, TaskState state = TaskState::NOT_GIVEN);
  TestTrace& Run(absl::string_view task, int64_t begin_ns, int64_t end_ns,
                 TaskState state = TaskState::DATA_WAIT, int processor = -1);
  // A timer writes its wake-up when the run begins, but with the due time.
  TestTrace& TimerRun(absl::string_view task, int64_t due_ns, int64_t begin_ns,
                      int64_t end_ns, int thread = kFirstThreadProcessor);

  // Adds the stamp that an exit or a recovery writes.
  TestTrace& Close(int64_t at_ns);

  std::string Text() const;

 private:
  int64_t opening_ns_;
  std::multimap<int64_t, std::string> lines_;
};

// Returns the text of the stamp `at_ns` after kTestEpochNs.
std::string TestStamp(int64_t at_ns);

// A temporary directory to write traces into.
class TestDirectory : public test_support::TemporaryDirectory {
 public:
  // These return the file's path.
  std::string Write(absl::string_view name, absl::string_view bytes) const;
  std::string Append(absl::string_view name, absl::string_view bytes) const;

  // Writes cyber_perf_<stem>.data, and a .meta file unless `meta` is empty.
  std::string Add(absl::string_view stem, absl::string_view text,
                  absl::string_view meta = "") const;
  std::string Add(absl::string_view stem, const TestTrace& trace,
                  absl::string_view meta = "") const {
    return Add(stem, trace.Text(), meta);
  }
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_
