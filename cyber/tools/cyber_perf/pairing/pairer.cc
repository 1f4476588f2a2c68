#include "cyber/tools/cyber_perf/pairing/pairer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cyber/tools/cyber_perf/base/text.h"

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

// Settling visits every source, so it waits for this many events for each whose
// process lives.
constexpr int64_t kEventsPerSourceToSettle = 96;

// Beyond this many held sends and receipts, channels try to save memory. A
// horizon above the default raises the number in proportion.
constexpr int64_t kMaxHeld = 200'000;

}  // namespace

Pairer::Pairer(const PairingContext& context, PairingOptions options,
               FactSinks sinks)
    : context_(context),
      options_(std::move(options)),
      sinks_(std::move(sinks)) {
  for (std::vector<std::string> channels : options_.chains) {
    std::transform(channels.begin(), channels.end(), channels.begin(),
                   Printable);
    chains_.emplace_back(chains_.size(), channels, context_, dataflow_, sinks_);
  }
}

bool Pairer::IsShown(absl::string_view name) const {
  return !options_.name_filter || options_.name_filter(name);
}

__attribute__((noinline)) void Pairer::AddRoute(const Source& source) {
  if (source.base != route_by_source_.size()) {
    route_by_source_.push_back(route_by_source_[source.base]);
    return;
  }
  const std::string name =
      source.name.empty() ? std::string{kUnnamed}
                          : Printable({source.name.data(), source.name.size()});
  has_unnamed_ |= source.name.empty();
  Route& route = route_by_source_.emplace_back();
  route.process = source.process;
  if (source.type == EventType::SCHED_EVENT) {
    if (source.name_index == task_names_.size()) {
      task_names_.push_back({name, IsShown(name)});
    }
    const TaskName& task = task_names_[source.name_index];
    route.task = tasks_.AddTask(source.process, task.name, source.name_index,
                                task.is_shown);
    return;
  }
  if (source.name_index == channels_.size()) {
    AddChannel(name);
  }
  const ChannelEntry& entry = channels_[source.name_index];
  route.port = dataflow_.AddPort(entry.name, source.process);
  route.channel = entry.pairer.get();
  route.chains = entry.chains;
}

void Pairer::AddChannel(std::string name) {
  const auto id = static_cast<ChannelId>(channels_.size());
  ChannelEntry& entry = channels_.emplace_back();
  entry.name = std::move(name);
  FactSinks sinks = IsShown(entry.name) ? sinks_ : FactSinks();
  for (ChainLinker& chain : chains_) {
    if (chain.Names(entry.name)) {
      entry.chains.push_back(&chain);
      sinks.sinks.push_back(&chain);
    }
  }
  if (!sinks.sinks.empty()) {
    entry.pairer = std::make_unique<ChannelPairer>(
        fact::NewChannel{id, entry.name}, context_, std::move(sinks));
  }
}

// A process listens to a channel from when it made its first reader, or if the
// trace does not show that, from its start at the earliest.
__attribute__((noinline)) int64_t Pairer::JoiningTime(const Port& port) const {
  const Life& life = context_.coverage.LifeOf(port.process);
  int64_t created_ns = kMaxStampNs;
  for (const TracedTask* task : tasks_.TasksOf(port.process).all) {
    if (IsNamedAsReader(*task, port.channel)) {
      created_ns = std::min(created_ns, task->created_ns);
    }
  }
  if (created_ns != kMaxStampNs && created_ns != kNoStamp) {
    return created_ns;
  }
  return life.has_beginning ? life.span.begin_ns : 0;
}

inline void Pairer::AddTransportEvent(const Event& event, Route* route) {
  dataflow_.AddStage(event, route->port);
  if (route->channel == nullptr) {
    return;
  }
  if (event.stage() == TransPerf::TRANSMIT_BEGIN) {
    const fact::Send send = route->channel->AddSend(route->process, event);
    for (ChainLinker* chain : route->chains) {
      chain->AddSend(send, *route->port);
    }
  } else if (event.stage() < kFirstReaderStage) {
    route->channel->AddWriterStage(route->process, event);
  } else {
    if (route->reader == nullptr) {
      route->reader =
          route->channel->AddReader(route->process, JoiningTime(*route->port));
    }
    const ReceiptId receipt = route->reader->AddStage(event);
    for (ChainLinker* chain : route->chains) {
      chain->AddReaderStage(event, receipt, *route->port,
                            route->reader->receipts().has_several_callbacks());
    }
  }
}

inline void Pairer::AddSchedulerEvent(const Event& event, const Route& route) {
  tasks_.Add(event, route.task);
  if (event.step() == SchedPerf::NOTIFY_IN) {
    dataflow_.AddWakeUp(event.stamp_ns, *route.task);
  } else if (event.step() == SchedPerf::SWAP_IN ||
             event.step() == SchedPerf::SWAP_OUT) {
    if (event.step() == SchedPerf::SWAP_OUT) {
      dataflow_.AddRunEnd(event.stamp_ns, *route.task);
    }
    for (ChainLinker& chain : chains_) {
      chain.AddSwap(event, *route.task);
    }
  }
}

__attribute__((flatten)) void Pairer::Add(const Batch& batch) {
  for (const Source& source : batch.new_sources) {
    AddRoute(source);
  }
  int64_t now_ns = 0;
  for (const Event& event : batch.events) {
    if (event.is_note()) {
      continue;
    }
    Route& route = route_by_source_[event.source];
    now_ns = std::max(now_ns, event.stamp_ns);
    if (event.type == EventType::TRANS_EVENT) {
      AddTransportEvent(event, &route);
    } else {
      AddSchedulerEvent(event, route);
    }
  }
  now_ns_ = now_ns;
  events_until_settling_ -= static_cast<int64_t>(batch.events.size());
  if (events_until_settling_ <= 0) {
    Settle(now_ns_, ModeForMemoryInUse());
  }
}

SettleMode Pairer::ModeForMemoryInUse() const {
  int64_t held = 0;
  for (const ChannelEntry& entry : channels_) {
    held += entry.pairer ? entry.pairer->held() : 0;
  }
  const int64_t scale =
      std::max<int64_t>(1, context_.horizon_ns / kDefaultHorizonNs);
  return held > kMaxHeld * scale ? SettleMode::kSaveMemory
                                 : SettleMode::kAfterHorizon;
}

void Pairer::Settle(int64_t now_ns, SettleMode mode) {
  events_until_settling_ =
      kEventsPerSourceToSettle *
      absl::c_count_if(route_by_source_, [&](const Route& route) {
        return context_.coverage.LifeOf(route.process).span.end_ns >= now_ns;
      });
  for (const ChannelEntry& entry : channels_) {
    if (entry.pairer) {
      entry.pairer->Settle(now_ns, mode);
    }
  }
  for (ChainLinker& chain : chains_) {
    chain.Settle(now_ns, mode);
  }
}

// Cyber RT names a reader's task <node>_<channel>, and either may have a '_'.
std::vector<fact::Subscription> Pairer::Subscriptions() const {
  std::set<absl::string_view> names;
  for (const ChannelEntry& entry : channels_) {
    names.insert(entry.name);
  }
  std::vector<fact::Subscription> subscriptions;
  for (const Route& route : route_by_source_) {
    if (route.task == nullptr || route.task->created_ns == kNoStamp) {
      continue;
    }
    const TracedTask& task = *route.task;
    for (size_t at = 0; (at = task.name.find('_', at)) != task.name.npos;) {
      if (const auto name = names.find(task.name.substr(++at));
          name != names.end()) {
        subscriptions.push_back(
            {*name, task.process, task.created_ns, task.callbacks > 0});
        break;
      }
    }
  }
  return subscriptions;
}

std::optional<std::string> Pairer::MissingChainChannel() const {
  for (const ChainLinker& chain : chains_) {
    if (std::optional<std::string> name = chain.MissingChannel()) {
      return name;
    }
  }
  return std::nullopt;
}

}  // namespace apollo::cyber::perf
