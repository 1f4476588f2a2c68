#ifndef CYBER_TOOLS_CYBER_PERF_EXPLAIN_STEP_H_
#define CYBER_TOOLS_CYBER_PERF_EXPLAIN_STEP_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"

namespace apollo::cyber::perf {

// What a message or a run spent some of its time on. Step.Kind in report.proto
// has the same numbers, and says what each means.
enum class StepKind : uint8_t {
  kUndivided,
  kTransport,
  kNextTick,
  kOverrun,
  kQueue,
  kProcessor,
  kComputing,
  kPreempted,
  kBlocked,
  kOffCpu,
  kRunning,
  kService,
  kSuspended,
  kStopped,
  kWorker,
};

// The parts of a hop, in their order.
enum class Phase : uint8_t {
  kTask,
  kWorker,  // The task has handed its work to another thread.
  kTransport,
  kReader,  // Only the way of a channel goes on into a reader's queue.
};

// Who had the CPU or the processor that a step waited for.
struct Holders {
  struct Task {
    absl::string_view name;
    int process;
    int64_t held_ns;
  };

  enum Certainty {
    kUnknown,   // The trace does not show who it was.
    kUntraced,  // The tasks, if any, had it for less than half of the time.
    kPossible,  // The tasks ran at the time, but it is not known where.
    kProbable,  // They ran there at about that time.
    kCertain,
  };

  Certainty certainty = kUnknown;
  // The longest comes first.
  std::vector<Task> tasks = {};
};

struct TracedStep;

// What else the trace shows of a long step. Each field serves only some kinds.
struct Evidence {
  Holders holders;
  // The CPU or the pinned processor that it waited for, or -1.
  int cpu = -1;
  int processor = -1;
  event::BlockedOn blocked_on = event::BlockedOn::UNKNOWN;
  int64_t major_faults = 0;
  // Whether an undivided step is a wait, whose surroundings are missing.
  bool is_unseen_wait = false;
  absl::string_view service;
  // The span in which most of the step lies.
  absl::string_view span;
  // The two neighbouring stages between which a transport spent most time.
  std::optional<std::pair<TransPerf, TransPerf>> stages;
  // The time from one call of the task to the next, or 0.
  int64_t period_ns = 0;
  // The length of the timer's call, if that is longer than its period.
  int64_t overrun_call_ns = 0;
  // How many calls it waited for, and the longest step of the longest of them.
  int64_t calls_ahead = 0;
  std::shared_ptr<const TracedStep> ahead;
};

// All the time of one kind that one message or run spent at one stage.
struct TracedStep {
  // The steps of two messages are alike if their keys are equal. A way has its
  // steps in the order of their keys.
  struct Key {
    auto Tied() const { return std::tie(hop, phase, kind); }
    bool operator==(const Key& other) const { return Tied() == other.Tied(); }
    bool operator<(const Key& other) const { return Tied() < other.Tied(); }

    uint16_t hop;
    Phase phase;
    StepKind kind;
  };

  Key key;
  int process;
  // It is "" for a transport, and if the trace does not show it.
  absl::string_view task;
  // The channel that the hop ends on, or "".
  absl::string_view channel;
  // The step's time lies somewhere within this.
  TimeSpan window;
  // It is negative only for a transport between clocks that disagree.
  int64_t length_ns;
  int64_t usual_ns = 0;
  Evidence evidence = {};
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_EXPLAIN_STEP_H_
