#ifndef CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_LINK_H_
#define CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_LINK_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "cyber/tools/cyber_perf/report/dataflow.h"
#include "cyber/tools/cyber_perf/report/receipt_queue.h"
#include "cyber/tools/cyber_perf/report/ring.h"
#include "cyber/tools/cyber_perf/report/scope.h"
#include "cyber/tools/cyber_perf/report/task_tracker.h"
#include "cyber/tools/cyber_perf/trace/event.h"

namespace apollo::cyber::perf {

struct ChainOutput;

// A message of a chain, as it arrived in a process that may pass it on.
struct ChainInput {
  int64_t first_ns = 0;
  int64_t dispatch_ns = kNoStamp;
  // By this time it was surely in its readers' queues.
  int64_t queued_ns = kNoStamp;
  bool used = false;
  // Null while the receipt is unpaired.
  std::shared_ptr<ChainOutput> source;
};

// A message of a chain, as it was sent.
struct ChainOutput {
  int64_t sent_ns = 0;
  uint64_t seq = 0;
  // Where it was sent; on a chain's last channel, where and when it was first
  // dispatched, if it was.
  int process = 0;
  int64_t dispatch_ns = kNoStamp;
  // Whether `input` is final. It stays null if none was found.
  bool decided = false;
  std::shared_ptr<ChainInput> input;
};

enum class TieRule {
  kCallback,
  kOldestUnconsumed,
  kNewestBeforeRun,
  kNewestBeforeSend
};
constexpr int kTieRuleCount = 4;

// One process's part in one hop of a chain: ties each message that it sends on
// one channel to the message on the previous channel that led to it.
//
// Events wait here for a horizon before they are looked at. By then Dataflow
// has seen enough to tell which task does the sending.
class ChainLink {
 public:
  struct Figures {
    void Add(const Figures& other);

    std::array<int64_t, kTieRuleCount> outputs_by_rule = {};
    int64_t inputs = 0;
    int64_t used_inputs = 0;
    // Outputs tied without a run to go by, after no input or after several.
    int64_t uneven_outputs = 0;
    // Outputs tied to the newest input where a queue may have given an older.
    int64_t doubtful_outputs = 0;
  };

  ChainLink(int process, const Scope& scope, const Dataflow& dataflow)
      : process_(process), scope_(scope), dataflow_(dataflow) {}

  // `receipt` is the index that `queue` gave the event.
  void AddInputStage(const Event& event, int64_t receipt, const Port& port,
                     const ReceiptQueue& queue);
  void AddOutput(std::shared_ptr<ChainOutput> output, const Port& port);
  void AddSwap(const Event& event, const TaskState& task);
  void SetSource(int64_t receipt, std::shared_ptr<ChainOutput> source);

  void Settle(int64_t now_ns, Patience patience);

  const Figures& figures() const { return figures_; }
  bool reads() const { return input_port_ != nullptr; }
  bool sends() const { return output_port_ != nullptr; }
  // The task that sends, or null.
  const TaskState* task() const { return task_; }

 private:
  using InputPtr = std::shared_ptr<ChainInput>;

  struct Entry {
    enum Type : uint8_t { kArrival, kFetched, kOutput, kRunBegin, kRunEnd };

    Type type = kArrival;
    bool ends_ready = false;
    int64_t stamp_ns = 0;
    const TaskState* task = nullptr;
    InputPtr input;
    std::shared_ptr<ChainOutput> output;
  };

  struct Run {
    const TaskState* task;
    int64_t begin_ns;
    // The two messages that it may be working on.
    InputPtr newest;
    InputPtr oldest;
    bool is_callback;
  };

  // An output that waits to learn whether its task skips messages.
  struct Undecided {
    std::shared_ptr<ChainOutput> output;
    InputPtr newest;
    InputPtr oldest;
  };

  // What has become of the messages since the task last had none waiting.
  enum class Backlog {
    kAllHandled,
    kSomeSkipped,
    kNeverCleared,  // Not within the horizon.
    kCutShort,      // The trace ended first.
  };

  void ElectTask();
  bool IsSender(const TaskState& task) const;

  void Replay(const Entry& entry);
  void Arrive(const InputPtr& input);
  void BeginRun(const Entry& entry);
  void EndRun(const Entry& entry);
  void TieOutput(const std::shared_ptr<ChainOutput>& output);
  void Consume(Run* run);
  void Decide(Backlog backlog);
  void Tie(const InputPtr& input, TieRule rule, ChainOutput* output);

  const int process_;
  const Scope& scope_;
  const Dataflow& dataflow_;
  const Port* input_port_ = nullptr;
  const Port* output_port_ = nullptr;
  const ReceiptQueue* queue_ = nullptr;
  int64_t first_sent_ns_ = 0;
  const TaskState* task_ = nullptr;
  bool task_is_driven_ = false;
  bool task_fetches_ = false;

  // By receipt.
  Ring<InputPtr> inputs_;
  Ring<Entry> waiting_;

  // As of the last entry that was replayed.
  InputPtr newest_;
  InputPtr fetched_;
  int64_t arrivals_since_output_ = 0;
  int64_t fetches_since_output_ = 0;
  std::vector<Run> open_runs_;
  Ring<InputPtr> unconsumed_;
  // Whether the task's queue may hold messages that `unconsumed_` has let go.
  bool has_lost_count_ = false;
  std::vector<Undecided> undecided_;
  // Outputs that are known to have come from a message other than the newest.
  int64_t outputs_from_backlog_ = 0;

  Figures figures_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_REPORT_CHAIN_LINK_H_
