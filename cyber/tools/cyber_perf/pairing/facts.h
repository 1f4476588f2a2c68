#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_FACTS_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_FACTS_H_

// What pairing makes of events. Figures and exports are built from these facts,
// and never see an event or a format.
//
// Facts cover the whole trace: each consumer applies the range of time itself.
// A process is an index into the Catalog. Names are printable, and they live as
// long as the Pairer.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/base/time_span.h"
#include "cyber/tools/cyber_perf/pairing/stages.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// An id stands for one thing from the start of an analysis to its end.
using ChannelId = uint32_t;

// Only the compact format tells writers apart. They are numbered from 1.
using WriterId = uint32_t;
constexpr WriterId kUnknownWriter = 0;

constexpr bool MayBeOneWriter(WriterId a, WriterId b) {
  return a == b || a == kUnknownWriter || b == kUnknownWriter;
}

// What tells a message from the others of its channel.
struct MessageKey {
  WriterId writer;
  uint64_t seq;
};

// A process that reads a channel.
struct ReaderId {
  ChannelId channel;
  // This counts the channel's readers from 0, in the order of their first
  // events.
  uint32_t index;
  int process;
};

// A named reader of a channel, in one process.
struct ConsumerId {
  ReaderId reader;
  // This counts the consumers of that reader from 0.
  uint32_t index;
  absl::string_view name;
};

// The numbers in these two rise with time.
struct SendId {
  ChannelId channel;
  int64_t number;
};
struct ReceiptId {
  ReaderId reader;
  int64_t number;
};

// A task of one process. Tasks are numbered from 0.
using TaskId = uint32_t;

// A channel in one of the chains that were asked for, and the hop that ends on
// it. Both numbers count from 0.
struct HopId {
  size_t chain;
  size_t position;
};

namespace fact {

// How a stretch of work divided its time, as the kernel counted it. The parts
// are never negative, and add up to the stretch's length.
struct Usage {
  int64_t cpu_ns = 0;
  int64_t preempted_ns = 0;
  int64_t blocked_ns = 0;
  // How long its thread had waited for a CPU just before the stretch began.
  int64_t ready_ns = 0;
  // The kernel's id of the thread on which it ended.
  uint32_t thread = 0;
  uint32_t major_faults = 0;
  // The CPUs on which it began and ended, or -1.
  int16_t first_cpu = -1;
  int16_t last_cpu = -1;
  event::BlockedOn blocked_on = event::BlockedOn::UNKNOWN;
  // Whether `blocked_ns` may hold preempted time, as the kernel did not tell.
  bool is_undivided = false;
};

// How the work that made a message divided its time, up to the send.
struct WorkUsage {
  // The work passed from one thread to another. With several such steps, the
  // earlier stretches count as one, and so do the waits.
  struct Handover {
    // From the work's beginning to that of `wait`.
    Usage earlier;
    TimeSpan wait;
  };

  // From the work's beginning, or else from the end of the handover's wait.
  Usage last;
  std::optional<Handover> handover = std::nullopt;
};

// Messages. A NewChannel comes before the others of its channel. A channel that
// is not shown has none of these, though the facts of a chain may have its ids.

struct NewChannel {
  ChannelId id;
  absl::string_view name;
};

// A message began to leave its writer. A channel's sends come in the order of
// time, each before any other fact that refers to it.
struct Send {
  SendId id;
  int process;
  WriterId writer;
  uint64_t seq;
  int64_t sent_ns;
};

// A message in one reading process. It comes only as a part of other facts.
struct Receipt {
  ReceiptId id;
  WriterId writer;
  uint64_t seq;
  // The stamp of the stage that was recorded first.
  int64_t arrived_ns;
  // The stamp of DISPATCH, or else `arrived_ns`.
  int64_t dispatch_ns;
};

// A send reached a reader.
struct Delivery {
  int64_t latency_ns() const {
    return stamps[stamps.stages().last()] - send.sent_ns;
  }

  Send send;
  Receipt receipt;
  // The writer's stages on the way to this reader, and the reader's.
  StageStamps stamps;
  bool is_first_of_send;
  // Whether another send fitted the receipt nearly as well.
  bool close_call;
};

// A reader had a receipt that has no latency.
struct UnpairedReceipt {
  enum Kind {
    // Its send is not in the trace, or not within the horizon.
    kNoSend,
    // It has only the last stages, though the reader records earlier ones. It
    // is the rest of a message from before the trace or beyond the horizon.
    kStray,
    // It was sent before the reader joined, and kept for it by the writer.
    kHistory,
    // The reader had received the same send already.
    kDuplicate,
  };

  Receipt receipt;
  StageStamps stamps;
  Kind kind;
};

// A process got a message twice at once, as it does when it reads the channel
// as two types. The stamps are merged into those of the first receipt.
struct RepeatedReceipt {
  Receipt receipt;
  std::optional<SendId> send;
};

// A send did not reach a reader that had received an earlier one, and that had
// not left in good order.
struct Miss {
  enum Outcome {
    kLost,
    // The receipt may lie in a blind span, or after the end of a trace that was
    // not closed.
    kMaybeLost,
    // The reader may be about to leave. It is lost if another Delivery follows.
    kUndecided,
  };

  Send send;
  StageStamps stamps;
  ReaderId reader;
  Outcome outcome;
  int64_t last_arrival_ns;
  // Whether no later send had reached the reader by then.
  bool is_trailing;
  // Whether no Delivery of this send, and no Miss but undecided ones, came
  // before.
  bool is_first_of_send;
};

// No further Delivery or Miss will refer to this send.
struct SendClosed {
  Send send;
  // These are all of the writer's stages.
  StageStamps stamps;
  // Whether it had no Delivery, and no Miss but undecided ones.
  bool is_unread;
  // Whether it may have been closed within the horizon, to save memory.
  bool is_early;
};

// A consumer began a callback.
struct Callback {
  // The range of time counts a callback by this.
  int64_t due_ns() const { return dispatch_ns.value_or(begin_ns); }

  ConsumerId consumer;
  MessageKey message;
  // It is unset if the trace lacks the message's DISPATCH.
  std::optional<int64_t> dispatch_ns;
  int64_t begin_ns;
  // Whether it is the first since the consumer was made, or made again.
  bool is_first;
  // Whether it may be for another writer's message of the same seq.
  bool is_guess = false;
};

// A callback ended, with no blind span since it began.
struct CallbackEnd {
  Callback callback;
  int64_t end_ns;
  std::optional<Usage> usage = std::nullopt;
  // The task of its process that has the consumer's name.
  std::optional<TaskId> task = std::nullopt;
};

// A message reached a consumer's process, and the consumer had no callback for
// it.
struct Skip {
  enum Outcome {
    kSkipped,
    // The callback may lie in a blind span, or the dispatch may repeat another.
    kMaybeSkipped,
    // The consumer has had no later message yet. It is skipped if a Callback
    // follows that is not the first.
    kUndecided,
  };

  ConsumerId consumer;
  uint64_t seq;
  int64_t dispatch_ns;
  Outcome outcome;
};

// The work that made a message, as the program recorded it. This comes before
// the Send, and also for channels that are not shown.
struct Work {
  struct Cause {
    ChannelId channel;
    absl::string_view channel_name;
    bool is_shown;
    MessageKey message;
    // It is unset if the receipt lies beyond the horizon, or if there is none.
    std::optional<ReceiptId> receipt;
  };

  // Its `id.number` means nothing unless its channel is shown or in a chain.
  Send send;
  absl::string_view channel_name;
  bool is_shown;
  // The reader or the timer that began the work, or "".
  absl::string_view task;
  std::optional<int64_t> begin_ns;
  // This is valid only during the call. It has one message of a channel at
  // most.
  absl::Span<const Cause> causes;
  // Whether it had further causes, which the recorder had no room for.
  bool omits_causes;
  // It is unset if `begin_ns` is, or if the work was not measured.
  std::optional<WorkUsage> usage = std::nullopt;
};

// A client's request to a service.
struct ServiceCall {
  absl::string_view service;
  // Its `id.number` is as in Work.
  Send request;
  // When the response reached the client's process. It is unset if none did
  // within the horizon.
  std::optional<int64_t> answered_ns;
  // The task whose work made the request, or "", and its thread, or 0.
  absl::string_view task = {};
  uint32_t thread = 0;
};

// Tasks. A NewTask comes before any other use of its id.

struct NewTask {
  TaskId id;
  int process;
  absl::string_view name;
  // This counts the distinct names of tasks, from 0.
  uint32_t name_index;
  // Whether the name passes the filter. Other tasks still occupy processors.
  bool is_shown;
};

// Returns whether a task is one of those that run the work of cyber::Async.
inline bool IsPoolTaskName(absl::string_view name) {
  return absl::StartsWith(name, "/internal/task");
}

// A task went from a wake-up to its SWAP_IN, with no blind span in between.
struct Wait {
  TaskId task;
  TimeSpan span;
};

// A task went from SWAP_IN to SWAP_OUT. Runs come in the order of their ends,
// so a nested one precedes its parent.
struct Run {
  TaskId task;
  int processor;
  TimeSpan span;
  // The length of the Wait that led to it, if there was one.
  std::optional<int64_t> wait_ns;
  TaskState end_state;
  // False across a blind span, where the swaps may belong to different runs.
  bool is_timed;
  // It is unset if the run was not measured, or is not timed.
  std::optional<Usage> usage = std::nullopt;
  // It is 0 unless the run is known to be a call of a periodic timer.
  int64_t period_ns = 0;
};

// No thread of a process ran, as after SIGSTOP. This comes when the stop ends.
struct ProcessStop {
  int process;
  // It was stopped for all of this time.
  TimeSpan span;
  // It may have been stopped from this time on.
  int64_t earliest_ns;
};

// A task went from a wake-up to its next wait for data, in one run or several.
struct Activation {
  TaskId task;
  TimeSpan span;
  int64_t run_ns;
  bool is_timed;
};

// A SWAP_OUT had no SWAP_IN, or the reverse.
struct UnmatchedSwap {
  TaskId task;
  int64_t at_ns;
  // Whether the task had not run before, so that the trace may have begun
  // within this run. Otherwise an event is missing.
  bool is_first;
};

// Chains. The NewChains come first of all facts, in the order of their numbers.

struct NewChain {
  std::vector<std::string> channels;
};

// A message on the hop's previous channel was dispatched in `process`.
struct HopInput {
  HopId hop;
  int process;
  int64_t dispatch_ns;
};

// How an output's input was chosen. docs/analysis_rules.md explains the rules.
enum class LinkRule {
  kRecorded,
  kCallback,
  kOldestUnconsumed,
  kNewestBeforeRun,
  kNewestBeforeSend
};

// A process sent a message on the hop's channel, because of this input.
struct Link {
  struct Input {
    ReceiptId id;
    int64_t dispatch_ns;
    bool is_first_use;
  };
  // Why the true input may be another than the one that was chosen. It can only
  // be an older one, unless the comment says otherwise.
  enum Uncertainty {
    kNone,
    // The process has no scheduler events, and its inputs and outputs have not
    // always alternated.
    kOutOfStep,
    // The task skipped inputs or fell behind them, and it may have a queue.
    kBacklog,
    // No run of a task accounts for the send.
    kOtherThread,
    // The task's jobs overlap, wait in a queue, or sleep.
    kUnclearJob,
    // The output may belong to another stage that writes the same channel, and
    // so have no input.
    kSeveralSenders,
    // The input lies beyond the horizon, or before a blind span.
    kInputOutOfSight,
    // The output's causes were recorded, but the input is not among them. That
    // may be another than the one that was chosen, or none.
    kNotAmongCauses,
    // The sending task is called for another channel, or its process also reads
    // one that the inputs lead to. It may have taken any input, or none.
    kOtherChannel,
  };

  HopId hop;
  Send output;
  // There is none if no input lies within the horizon, or across a blind span.
  std::optional<Input> input;
  LinkRule rule;
  Uncertainty uncertainty;
};

// A send on the hop's channel could not be followed back to one on the
// previous.
struct UntracedSend {
  enum Reason {
    kInputNotFound,
    // It names an input whose send the trace lacks.
    kNamedInputNotFound,
    // From here on, other outputs name their inputs and this one names none. It
    // belongs to another stage, or came before the first input.
    kOtherCauses,
    // Its task has named one before, and may now work from a stored copy.
    kFewerCauses,
    // It comes from a thread that has no causes, or it had too many.
    kHiddenCauses,
  };

  HopId hop;
  Send send;
  Reason reason;
};

// A message on a chain's last channel, followed back to the first.
struct Journey {
  // What the trace shows of the work that made a send.
  struct Maker {
    // It is "" if the trace does not show it.
    absl::string_view task = {};
    std::optional<WorkUsage> usage = std::nullopt;
    // Where the work was not recorded: when the run that made the send began,
    // and whether each input wakes the task.
    std::optional<int64_t> run_begin_ns = std::nullopt;
    bool is_driven = false;
  };

  // A send, and where and when the chain's next stage got it. On the last
  // channel that is its earliest dispatch; if it has none, `process` is its
  // writer.
  struct Leg {
    Send send;
    int process;
    std::optional<int64_t> dispatch_ns;
    // When the work that made the send began, if the trace shows it.
    std::optional<int64_t> work_begin_ns;
    Maker maker = {};
  };

  size_t chain;
  Send last;
  // There is one for each channel, or none if a link is missing.
  std::vector<Leg> legs;
  // Whether no earlier journey had the same first message.
  bool is_reaction = false;
  // Whether any of its links was recorded.
  bool has_recorded_link = false;
  // Whether another send fitted one of its receipts nearly as well.
  bool has_close_call = false;
  // The callbacks that the last message had. This is valid only during the
  // call.
  absl::Span<const CallbackEnd> last_callbacks = {};
};

// A message's first way along a chain ended before the last channel, as when a
// later message overtook it before a timer looked.
struct DeadEnd {
  size_t chain;
  // There are at least two. The last has no dispatch.
  std::vector<Journey::Leg> legs;
};

// A process sends on the hop's channel. This comes at the end of the trace.
struct HopSender {
  HopId hop;
  int process;
  bool reads_previous_channel;
  // Whether each message on that channel wakes the task that sends.
  bool is_driven;
  // The name of the task that sends, or "" if the trace does not show it.
  absl::string_view task;
};

// The remaining facts may change as the trace goes on, so they are not
// published. The Pairer or the Coverage gives them on request.

// A run, a wait or an activation has begun, and has not ended.
struct Unfinished {
  enum Kind {
    kRun,
    kWait,
    kWaitBehindOwnRun,  // The task was woken in a run that still goes on.
    kActivation,
  };

  TaskId task;
  Kind kind;
  int64_t since_ns;
};

// A process made a reader of a channel that the trace has.
struct Subscription {
  absl::string_view channel;
  int process;
  int64_t created_ns;
  // Whether the reader's task has run a callback.
  bool has_callbacks;
};

// Messages on one channel lead to messages on another.
struct Edge {
  absl::string_view from;
  absl::string_view to;
  // Whether chance could explain it, as when few inputs lead to an output.
  bool is_guess;
};

// A stretch of one process's time that the trace cannot speak for. The Coverage
// gives these.
struct BlindSpan {
  enum Cause {
    kDropped,
    kPaused,
    kMissingParts,
    kDeath,
    kDamaged,        // Lines are bad or missing, or could not be read.
    kUnusableMeta,   // Nothing tells whether events were dropped.
    kUnlistedSteps,  // The clock was stepped more often than the .meta lists.
    kDisorder,       // The stamps go back, and no clock step explains it.
  };

  // Returns whether the time counts as not recorded at all. In other blind
  // spans, the events that are there still count.
  bool IsUnrecorded() const { return cause <= kMissingParts; }

  Cause cause;
  TimeSpan span;
};

}  // namespace fact

// Consumes the facts for which it overrides Add(), one at a time and in order.
class FactSink {
 public:
  virtual ~FactSink() = default;

  virtual void Add(const fact::NewChannel&) {}

  virtual void Add(const fact::Send&) {}
  virtual void Add(const fact::Delivery&) {}
  virtual void Add(const fact::UnpairedReceipt&) {}

  virtual void Add(const fact::RepeatedReceipt&) {}
  virtual void Add(const fact::Miss&) {}
  virtual void Add(const fact::SendClosed&) {}

  virtual void Add(const fact::Callback&) {}
  virtual void Add(const fact::CallbackEnd&) {}
  virtual void Add(const fact::Skip&) {}
  virtual void Add(const fact::Work&) {}
  virtual void Add(const fact::ServiceCall&) {}

  virtual void Add(const fact::NewTask&) {}
  virtual void Add(const fact::Wait&) {}
  virtual void Add(const fact::Run&) {}
  virtual void Add(const fact::ProcessStop&) {}
  virtual void Add(const fact::Activation&) {}
  virtual void Add(const fact::UnmatchedSwap&) {}

  virtual void Add(const fact::NewChain&) {}
  virtual void Add(const fact::HopInput&) {}
  virtual void Add(const fact::Link&) {}
  virtual void Add(const fact::UntracedSend&) {}
  virtual void Add(const fact::Journey&) {}
  virtual void Add(const fact::DeadEnd&) {}
  virtual void Add(const fact::HopSender&) {}
};

// The sinks that some facts go to. It does not own them.
struct FactSinks {
  template <typename Fact>
  void Publish(const Fact& fact) const {
    for (FactSink* sink : sinks) {
      sink->Add(fact);
    }
  }

  std::vector<FactSink*> sinks;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_FACTS_H_
