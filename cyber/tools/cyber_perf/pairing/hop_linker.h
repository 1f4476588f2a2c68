#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_HOP_LINKER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_HOP_LINKER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "cyber/tools/cyber_perf/base/ring.h"
#include "cyber/tools/cyber_perf/pairing/chain_messages.h"
#include "cyber/tools/cyber_perf/pairing/channel_reader.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/dataflow.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/task_pairer.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

// A reader's stage of a message on a chain's channel.
struct InputStage {
  const Event& event;
  WriterId writer;
  // The consumer that a FETCH or a CALLBACK names, or "".
  absl::string_view consumer;
  ReceiptId receipt;
  const Port& port;
  const ChannelReader& reader;
};

// One process's part in one hop of a chain. It links each output, a message
// that the process sends on the hop's channel, to the input on the previous
// channel that led to it.
//
// An output that names its input is linked at once. For the others, events wait
// for a horizon and are then replayed. By that time Dataflow has seen enough to
// tell which task does the sending.
class HopLinker {
 public:
  HopLinker(HopId hop, int process, const PairingContext& context,
            const Dataflow& dataflow, const FactSinks& sinks);

  void AddInputStage(const InputStage& stage);
  // Takes an output that names `cause` as its input. `source` is the send of
  // that message, or null; it serves if no receipt is paired with it.
  void AddCausedOutput(MessageKey cause, std::shared_ptr<ChainOutput> source,
                       const fact::Work& work, const Port& port,
                       ChainOutput* output);
  // Takes any other output. `work` is null if that was not recorded.
  void AddOutput(std::shared_ptr<ChainOutput> output, const fact::Work* work,
                 const Port& port);
  void AddSwap(const Event& event, const TracedTask& task);
  // Notes the send that an input came from.
  void SetSource(ReceiptId receipt, std::shared_ptr<ChainOutput> source,
                 bool is_close_call);

  // `hop_is_recorded` says whether any output of the hop, in any process, has
  // named its input.
  void Settle(int64_t now_ns, SettleMode mode, bool hop_is_recorded);

 private:
  using InputPtr = std::shared_ptr<ChainInput>;
  using Uncertainty = fact::Link::Uncertainty;

  struct DelayedEvent {
    enum Type : uint8_t { kDispatch, kFetch, kOutput, kRunBegin, kRunEnd };

    Type type = kDispatch;
    int64_t stamp_ns = 0;
    InputPtr input = nullptr;
    std::shared_ptr<ChainOutput> output = nullptr;
    const TracedTask* task = nullptr;
    TaskState state = TaskState::NOT_GIVEN;
    // For an output: whether more than one task was running.
    bool is_among_tasks = false;
    // For a fetch.
    absl::string_view consumer = {};
  };

  // A run works on the newest input if its task skips messages, and on the
  // oldest unconsumed one if the task has a queue.
  struct Candidates {
    InputPtr newest;
    InputPtr oldest;
  };

  struct Run {
    const TracedTask* task;
    int64_t begin_ns;
    Candidates inputs;
    bool is_callback = false;
    // A task that sleeps goes on with the same work in its next run.
    bool is_asleep = false;
    int64_t outputs = 0;
    bool was_among_tasks = false;
    Uncertainty uncertainty = Uncertainty::kNone;
  };

  // An output that waits until it is known whether its task skipped messages.
  struct Undecided {
    std::shared_ptr<ChainOutput> output;
    Candidates inputs;
    Uncertainty uncertainty;
    // The number of the callback that sent it.
    int64_t callback;
  };

  // What became of the inputs since the task last had none waiting.
  enum class Backlog {
    kAllHandled,
    kSomeSkipped,
    kNeverCleared,  // The task did not catch up within the horizon.
    kCutShort,      // The trace ended first.
  };

  void ChooseSendingTask();
  bool IsSendingTask(const TracedTask& task) const;

  void Replay(const DelayedEvent& event);
  void ReplayDispatch(const InputPtr& input);
  void ReplayFetch(const DelayedEvent& event);
  void ReplayOutput(const DelayedEvent& event);
  Uncertainty JudgeOutputWithoutRun(int64_t inputs, const fact::Send& send);
  Uncertainty JudgeOutputInRun(const DelayedEvent& event, Run* run);
  void ReplayRunBegin(const DelayedEvent& event);
  void ReplayRunEnd(const DelayedEvent& event);

  void ConsumeOldestInput(Run* run);
  void LinkUndecided(Backlog backlog);
  void Link(const InputPtr& input, fact::LinkRule rule, Uncertainty uncertainty,
            ChainOutput* output);

  const HopId hop_;
  const int process_;
  const PairingContext& context_;
  const Dataflow& dataflow_;
  const FactSinks& sinks_;

  // These are null until the process has had an input, or an output.
  const Port* input_port_ = nullptr;
  const Port* output_port_ = nullptr;
  bool has_several_callbacks_ = false;
  int64_t first_sent_ns_ = 0;
  uint64_t last_seq_ = 0;
  // How often an output's seq did not rise, as happens with several writers.
  int64_t seq_setbacks_ = 0;
  bool has_scheduler_events_ = false;

  // The task that sends, or null; whether each input wakes it; and whether it
  // is the task that records FETCH and CALLBACK for the inputs.
  const TracedTask* task_ = nullptr;
  bool task_is_driven_ = false;
  bool task_fetches_ = false;
  // Whether that task may work from another channel than the inputs'.
  bool may_use_other_channel_ = false;

  bool hop_is_recorded_ = false;
  // These two are of the latest output that named its input.
  size_t recorded_causes_ = 0;
  absl::string_view recorded_task_;

  MessageQueue<ChainInput> inputs_;
  CauseIndex<ChainInput> inputs_by_key_;
  Ring<DelayedEvent> delayed_;

  // The rest is as of the last event that was replayed.
  InputPtr newest_;
  InputPtr fetched_;
  // The last fetch that named the sending task as its consumer.
  DelayedEvent own_fetch_;
  int64_t dispatches_since_output_ = 0;
  int64_t fetches_since_output_ = 0;
  bool has_replayed_output_ = false;
  bool is_out_of_step_ = false;
  // This is among the runs that sent at all.
  int64_t fewest_outputs_ = INT64_MAX;
  // This is when the last run that sent ended, if an input came during it.
  int64_t fell_behind_ns_ = kNoStamp;
  std::vector<Run> open_runs_;
  Ring<InputPtr> unconsumed_;
  // Whether the task's queue may hold inputs that `unconsumed_` has let go.
  bool queue_is_unknown_ = false;
  std::vector<Undecided> undecided_;
  int64_t callbacks_ = 0;
  // These are known to have come from an input other than the newest.
  int64_t outputs_from_queue_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_HOP_LINKER_H_
