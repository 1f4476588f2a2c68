#ifndef CYBER_TOOLS_CYBER_PERF_PAIRING_PAIRER_H_
#define CYBER_TOOLS_CYBER_PERF_PAIRING_PAIRER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "cyber/tools/cyber_perf/pairing/chain_linker.h"
#include "cyber/tools/cyber_perf/pairing/channel_pairer.h"
#include "cyber/tools/cyber_perf/pairing/context.h"
#include "cyber/tools/cyber_perf/pairing/dataflow.h"
#include "cyber/tools/cyber_perf/pairing/facts.h"
#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/pairing/silences.h"
#include "cyber/tools/cyber_perf/pairing/task_pairer.h"
#include "cyber/tools/cyber_perf/trace/merger.h"
#include "cyber/tools/cyber_perf/trace/recorded_usage.h"

namespace apollo::cyber::perf {

// Cyber RT writes an empty name for an id that it does not know. Facts have
// this one instead.
constexpr absl::string_view kUnnamed = "(unnamed)";

// Returns the name that facts give to a channel or a task.
std::string NameOf(const Source& source);

struct PairingOptions {
  // Chooses the channels and tasks to show; if it is unset, all are. Chains and
  // processors take account of the others too. It is asked once for each name.
  std::function<bool(absl::string_view name)> name_filter;

  // Each lists two or more channels.
  std::vector<std::vector<std::string>> chains;
};

// Turns merged events into facts, by handing each to the pairer of its channel
// or task. Memory follows the messages in flight. Not thread-safe.
class Pairer {
 public:
  // The context and the sinks must outlive this.
  Pairer(const PairingContext& context, PairingOptions options,
         FactSinks sinks);
  Pairer(const Pairer&) = delete;  // Its members refer to one another.

  // Takes the next events. Older ones should be settled when that is due.
  void Add(const Batch& batch);
  bool is_due_to_settle() const { return events_until_settling_ <= 0; }
  SettleMode ModeForMemoryInUse() const;

  // No event before `now_ns` may be still to come.
  void Settle(int64_t now_ns, SettleMode mode);

  // The latest stamp of the last batch.
  int64_t now_ns() const { return now_ns_; }
  bool has_unnamed() const { return has_unnamed_; }
  // Returns a channel that a chain names and that has had no event, if any.
  std::optional<std::string> MissingChainChannel() const;

  std::vector<fact::Unfinished> Unfinished() const {
    return tasks_.Unfinished();
  }
  std::vector<fact::Subscription> Subscriptions() const;
  std::vector<fact::Edge> Edges() const { return dataflow_.Edges(); }

 private:
  struct ChannelEntry {
    std::string name;
    bool is_shown = false;
    std::vector<ChainLinker*> chains;
    // It is null if the channel is neither shown nor in a chain.
    std::unique_ptr<ChannelPairer> pairer;
  };

  struct TaskName {
    std::string name;
    bool is_unnamed;
    // It is unset until a task of this name has had an event.
    std::optional<bool> is_shown = std::nullopt;
  };

  // Where the events of a Source go. One with a writer or a consumer has only
  // the first group of fields, and takes the rest from its base.
  struct Route {
    uint32_t base = 0;
    WriterId writer = kUnknownWriter;
    absl::string_view consumer;
    // It is unset until the consumer's first callback.
    std::optional<uint32_t> consumer_index;
    // The task that has the consumer's name, once one has been found.
    TracedTask* consumer_task = nullptr;

    int process = 0;
    uint32_t name_index = 0;
    // It is null until the task has had an event.
    TracedTask* task = nullptr;
    Port* port = nullptr;
    ChannelPairer* channel = nullptr;
    // These are null until the process receives on the channel, and until it
    // has a consumer there.
    ChannelReader* reader = nullptr;
    CallbackPairer* callbacks = nullptr;
    absl::Span<ChainLinker* const> chains;
    // It is null unless the channel belongs to a service.
    ServicePairer* service = nullptr;
    bool has_requests = false;
  };

  // What the notes before a process's next event or stop have said.
  struct Notes {
    absl::string_view task;
    int64_t work_ns = 0;
    std::vector<fact::Work::Cause> causes;
    std::optional<RecordedUsage> usage;
    int64_t stop_bound_ns = 0;
  };

  void AddRoute(const Source& source);
  void AddChannel(std::string name);
  bool IsShown(absl::string_view name) const;
  void AddNote(const Event& note, const Route& source, const Route& route);
  void AddStop(const Event& stop, int process);
  std::optional<RecordedUsage> TakeUsage(int process);
  void EndMeasuredRun(const Event& event, const Route& route);
  void EndCallback(const Event& event, const Route& source, const Route& route);
  void AddTransportEvent(const Event& event, Route* source, Route* route);
  void AddSend(const Event& event, WriterId writer, const Route& route);
  void AddSendWithWork(const Event& event, const fact::Send& send,
                       const Route& route);
  void AddConsumerStage(const Event& event, Route* source, Route* route);
  void ShowToChains(const Event& event, int64_t receipt, const Route& source,
                    const Route& route);
  int64_t JoiningTime(const Port& port) const;
  void AddSchedulerEvent(const Event& event, Route* route);
  void AddTask(Route* route);

  const PairingContext& context_;
  const PairingOptions options_;
  const FactSinks sinks_;

  TaskPairer tasks_{context_, sinks_};
  Dataflow dataflow_{tasks_, context_.events};
  std::deque<ChainLinker> chains_;
  // Both are by Source::name_index, which for a channel is also its id.
  std::deque<ChannelEntry> channels_;
  std::deque<TaskName> task_names_;
  std::vector<Route> route_by_source_;
  std::deque<std::string> consumer_names_;
  absl::flat_hash_map<uint64_t, WriterId> writer_by_id_;
  // These two are by a name and a process.
  absl::flat_hash_map<std::pair<absl::string_view, int>, TracedTask*>
      task_by_name_;
  std::map<std::pair<absl::string_view, int>, ServicePairer> services_;
  std::vector<Notes> notes_by_process_;
  std::vector<Silences> silences_by_process_;

  bool has_unnamed_ = false;
  int64_t now_ns_ = 0;
  // The next settling is due after this many more events.
  int64_t events_until_settling_ = 0;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_PAIRING_PAIRER_H_
