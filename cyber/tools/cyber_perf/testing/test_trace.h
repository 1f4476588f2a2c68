#ifndef CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_
#define CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_

// For tests: traces written event by event, and a directory to hold them.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/event/format/encoding.h"
#include "cyber/testing/temporary_directory.h"
#include "cyber/tools/cyber_perf/trace/event.h"
#include "cyber/tools/cyber_perf/trace/trace_file.h"

namespace apollo::cyber::perf {

constexpr int64_t kUs = 1'000;
constexpr int64_t kMs = 1'000'000;
constexpr int64_t kSecond = 1'000'000'000;

// The times of a TestTrace count from here. No double holds this number.
constexpr int64_t kTestEpochNs = 1'800'000'000'000'000'001;

// A message whose writer is known.
struct TestMessage {
  std::string channel;
  uint64_t writer_id;
  uint64_t seq;
};

// Returns the usage of a stretch on one CPU. What is left of its length counts
// as blocked. The format rounds both times up to microseconds.
constexpr event::ThreadUsage TestUsage(int64_t cpu_ns, int64_t preempted_ns = 0,
                                       uint32_t thread = 100, int16_t cpu = 0) {
  event::ThreadUsage usage = {};
  usage.cpu_ns = cpu_ns;
  usage.preempted_ns = preempted_ns;
  usage.thread = thread;
  usage.first_cpu = usage.last_cpu = cpu;
  return usage;
}

using OptionalUsage = std::optional<event::ThreadUsage>;

// What a send says of the work that made it.
struct TestWork {
  std::vector<TestMessage> causes = {};
  // The reader or the timer whose call began it, and how long before the send.
  std::string task = {};
  int64_t work_ns = 0;
  bool omits_causes = false;
  // These are as in event::SendFields.
  OptionalUsage usage = std::nullopt;
  std::optional<event::Handover> handover = std::nullopt;
};

// The trace of one process. Events may be added in any order; the file has them
// in the order of their times, and those of one time as they were added.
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

  // These record what perf_flow.h does. As text, they lose the writer ids, the
  // work and the usage.
  TestTrace& Stage(TransPerf stage, const TestMessage& message, int64_t at_ns);
  TestTrace& Send(const TestMessage& message, int64_t at_ns,
                  const TestWork& work = {});
  TestTrace& Receive(const TestMessage& message, int64_t at_ns) {
    return Stage(TransPerf::DISPATCH, message, at_ns);
  }
  // Adds FETCH and CALLBACK at `begin_ns`, and the end unless it is kNoStamp.
  TestTrace& Callback(absl::string_view reader, const TestMessage& message,
                      int64_t begin_ns, int64_t end_ns,
                      const OptionalUsage& usage = {});
  // Adds one of those three stages.
  TestTrace& ReaderStage(TransPerf stage, absl::string_view reader,
                         const TestMessage& message, int64_t at_ns,
                         const OptionalUsage& usage = {});

  TestTrace& Step(SchedPerf step, absl::string_view task, int64_t at_ns,
                  int processor = -1, TaskState state = TaskState::NOT_GIVEN);
  TestTrace& Run(absl::string_view task, int64_t begin_ns, int64_t end_ns,
                 TaskState state = TaskState::DATA_WAIT, int processor = -1,
                 const OptionalUsage& usage = {});
  // A timer writes its wake-up when the run begins, but with the due time.
  // Only a run with a usage has its period.
  TestTrace& TimerRun(absl::string_view task, int64_t due_ns, int64_t begin_ns,
                      int64_t end_ns, int thread = kFirstThreadProcessor,
                      const OptionalUsage& usage = {}, int64_t period_ns = 0);

  // The process was stopped until `end_ns`, for a time between the two lengths.
  // Text loses this.
  TestTrace& Stop(int64_t end_ns, int64_t min_ns, int64_t max_ns);

  // Adds the stamp that an exit or a recovery writes.
  TestTrace& Close(int64_t at_ns);

  // Chooses the format in which TestDirectory::Add() writes the trace.
  TestTrace& SetFormat(TraceFormat format) {
    format_ = format;
    return *this;
  }
  TraceFormat format() const { return format_; }

  // These return the bytes of a .data file, and of a .trace file.
  std::string Text() const;
  std::string Compact() const;

  // Returns the frames of the .trace file. As in a recorder, a block has the
  // events of 40 ms.
  std::vector<std::string> Frames() const;

 private:
  struct Scheduled {
    SchedPerf step;
    std::string task;
    int processor;
    TaskState state;
    OptionalUsage usage = std::nullopt;
    int64_t period_ns = 0;
  };
  struct Staged {
    TransPerf stage;
    TestMessage message;
    std::optional<std::string> reader;
    std::optional<TestWork> work;
    OptionalUsage usage = std::nullopt;
  };
  struct Stopped {
    uint64_t min_ns;
    uint64_t max_ns;
  };
  struct Closed {};
  struct Entry {
    int64_t stamp_ns;
    std::variant<Scheduled, Staged, Stopped, Closed> what;
  };

  template <typename Builder>
  static void AddTo(const Entry& entry, Builder* builder);
  template <typename Encoder>
  std::vector<std::string> Encode() const;

  int64_t opening_ns_;
  TraceFormat format_ = TraceFormat::kText;
  // The key is the time at which the entry is written.
  std::multimap<int64_t, Entry> entries_;
};

// Returns the text of the stamp `at_ns` after kTestEpochNs.
std::string TestStamp(int64_t at_ns);

// Mends the checksum of every whole frame in the bytes of a .trace file.
std::string WithRightChecksums(std::string bytes);

// A temporary directory to write traces into.
class TestDirectory : public test_support::TemporaryDirectory {
 public:
  // These return the file's path.
  std::string Write(absl::string_view name, absl::string_view bytes) const;
  std::string Append(absl::string_view name, absl::string_view bytes) const;

  // Writes cyber_perf_<stem>.data, and a .meta file unless `meta` is empty.
  std::string Add(absl::string_view stem, absl::string_view text,
                  absl::string_view meta = "") const {
    return Add(stem, TraceFormat::kText, text, meta);
  }
  // Does the same, but writes a .trace file if that is the trace's format.
  std::string Add(absl::string_view stem, const TestTrace& trace,
                  absl::string_view meta = "") const;
  std::string Add(absl::string_view stem, TraceFormat format,
                  absl::string_view bytes, absl::string_view meta = "") const;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_TESTING_TEST_TRACE_H_
