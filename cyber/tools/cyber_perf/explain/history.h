#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_HISTORY_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_HISTORY_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// A time for which one task worked.
struct Stint {
  enum Kind : uint8_t {
    kRun,
    kCallback,
    kJob,        // The work of `task` in another thread, up to a send.
    kShortRuns,  // Runs of any task, of which only the total time is kept.
  };

  bool is_timer_or_span() const {
    return kind == kRun && IsThreadProcessor(processor);
  }
  // Returns the kernel's id of its thread, or 0 if that is unknown.
  uint32_t thread() const {
    return usage                ? usage->thread
           : is_timer_or_span() ? processor - kFirstThreadProcessor
                                : 0;
  }

  Kind kind;
  int process;
  absl::string_view task;
  TimeSpan span;
  // When it was woken, or its message dispatched. That is the beginning of the
  // span if it is unknown.
  int64_t due_ns;
  std::optional<fact::Usage> usage = std::nullopt;
  // These are for runs.
  int processor = -1;
  TaskState end_state = TaskState::NOT_GIVEN;
  int64_t period_ns = 0;
  // These are for callbacks.
  ChannelId channel = 0;
  MessageKey message = {};
};

using Stints = std::vector<const Stint*>;

// A thread's time may be in a run, in its callback and in spans. This keeps one
// of them: the outermost, unless that is only a task of the pool.
Stints OnePerThread(const Stints& stints);

// What all tasks did in the last few horizons, for laying out slow messages
// once their facts are in. It sums up the shortest runs, and leaves out the
// shortest callbacks. In a very dense trace that goes for longer ones too,
// which bounds its memory.
class History {
 public:
  // A process's stints must come in the order of their ends.
  void Add(const Stint& stint) {
    if (stint.span.end_ns - stint.due_ns >= shortest_kept_ns_) {
      Keep(stint);
    } else if (stint.kind == Stint::kRun) {
      SumUp(stint.process, stint.span);
    }
  }
  void Add(const fact::ServiceCall& call);
  void Add(const fact::ProcessStop& stop);
  // Notes that a task has callbacks for a channel.
  void AddReader(absl::string_view task, ChannelId channel) {
    readers_.emplace(task, channel);
  }
  // Replaces the runs that have not ended yet.
  void SetOpenRuns(std::vector<Stint> runs) { open_runs_ = std::move(runs); }

  void ForgetBefore(int64_t stamp_ns);
  bool Remembers(TimeSpan span) const { return span.begin_ns >= forgotten_ns_; }

  // Every stint that took this long has been kept.
  int64_t surely_kept_ns() const { return surely_kept_ns_; }

  bool Reads(absl::string_view task, ChannelId channel) const {
    return readers_.contains(std::pair(task, channel));
  }
  int process_count() const { return static_cast<int>(processes_.size()); }

  // These return what overlaps `span`. The pointers are valid until the history
  // changes, and stints are in the order of their beginnings.
  Stints StintsIn(int process, TimeSpan span) const;
  std::vector<const fact::ServiceCall*> CallsIn(int process,
                                                TimeSpan span) const;
  // A stop counts from the earliest time at which it may have begun.
  std::vector<TimeSpan> StopsIn(int process, TimeSpan span) const;

 private:
  static constexpr int64_t kShortestEverKeptNs = 16'000;

  // A search goes through the spans alone, of which ten times as many fit into
  // the cache. The two rings have the same indexes.
  struct StintLog {
    Ring<TimeSpan> spans;
    Ring<Stint> stints;
  };

  struct ProcessHistory {
    // Long stints are kept apart, so that a search among the many brief ones
    // can stop soon after the end of its span.
    StintLog brief_stints;
    StintLog long_stints;
    int64_t longest_ns = 0;
    std::optional<Stint> short_runs;
    std::deque<fact::ServiceCall> calls;
    std::deque<TimeSpan> stops;
  };

  ProcessHistory& Of(int process);
  void UpdateShortestKept();
  void Keep(const Stint& stint);
  void SumUp(int process, TimeSpan run);

  std::vector<ProcessHistory> processes_;
  std::vector<Stint> open_runs_;
  absl::flat_hash_set<std::pair<absl::string_view, ChannelId>> readers_;
  int64_t forgotten_ns_ = 0;
  int64_t stint_count_ = 0;
  // Stints that took less than this from their due time are not kept.
  int64_t shortest_kept_ns_ = kShortestEverKeptNs;
  int64_t surely_kept_ns_ = kShortestEverKeptNs;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_HISTORY_H_
