#include "cyber/tools/cyber_perf/pairing/pairer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/usage.h"

namespace apollo::cyber::perf {

namespace {

// Settling visits every source, so it waits for this many events for each whose
// process lives.
constexpr int64_t kEventsPerSourceToSettle = 96;
// But the events take memory meanwhile, so beyond this many in all, a few for
// each are enough.
constexpr int64_t kManyEventsToSettle = 300'000;
constexpr int64_t kLeastEventsPerSourceToSettle = 4;

// Beyond this many held sends and receipts, channels try to save memory. A
// horizon above the default raises the number in proportion.
constexpr int64_t kMaxHeld = 200'000;

}  // namespace

std::string NameOf(const Source& source) {
  return source.name.empty()
             ? std::string{kUnnamed}
             : Printable({source.name.data(), source.name.size()});
}

Pairer::Pairer(const PairingContext& context, PairingOptions options,
               FactSinks sinks)
    : context_(context),
      options_(std::move(options)),
      sinks_(std::move(sinks)) {
  for (const std::vector<std::string>& channels : options_.chains) {
    chains_.emplace_back(chains_.size(), channels, context_, dataflow_, sinks_);
  }
}

bool Pairer::IsShown(absl::string_view name) const {
  return !options_.name_filter || options_.name_filter(name);
}

__attribute__((noinline)) void Pairer::AddRoute(const Source& source) {
  Route& route = route_by_source_.emplace_back();
  route.base = source.base;
  if (source.writer_id != 0) {
    route.writer =
        writer_by_id_.try_emplace(source.writer_id, writer_by_id_.size() + 1)
            .first->second;
  }
  if (!source.reader.empty()) {
    route.consumer = consumer_names_.emplace_back(
        Printable({source.reader.data(), source.reader.size()}));
  }
  if (&route != &route_by_source_[source.base]) {
    return;
  }
  route.process = source.process;
  route.name_index = source.name_index;
  notes_by_process_.resize(
      std::max<size_t>(notes_by_process_.size(), source.process + 1));
  silences_by_process_.resize(notes_by_process_.size());
  if (source.type == EventType::SCHED_EVENT) {
    if (source.name_index == task_names_.size()) {
      task_names_.push_back({NameOf(source), source.name.empty()});
    }
    return;
  }
  has_unnamed_ |= source.name.empty();
  if (source.name_index == channels_.size()) {
    AddChannel(NameOf(source));
  }
  const ChannelEntry& entry = channels_[source.name_index];
  route.port = dataflow_.AddPort(entry.name, source.process);
  route.channel = entry.pairer.get();
  route.chains = entry.chains;
  if (const auto part = ServiceChannel::Parse(entry.name);
      part && entry.is_shown) {
    route.service = &services_
                         .try_emplace({part->service, source.process},
                                      part->service, context_, sinks_)
                         .first->second;
    route.has_requests = part->has_requests;
  }
}

// A task that only notes name is no task of the report.
__attribute__((noinline)) void Pairer::AddTask(Route* route) {
  TaskName& task = task_names_[route->name_index];
  has_unnamed_ |= task.is_unnamed;
  if (!task.is_shown) {
    task.is_shown = IsShown(task.name);
  }
  route->task = tasks_.AddTask(route->process, task.name, route->name_index,
                               *task.is_shown);
  task_by_name_[{task.name, route->process}] = route->task;
}

void Pairer::AddChannel(std::string name) {
  const auto id = static_cast<ChannelId>(channels_.size());
  ChannelEntry& entry = channels_.emplace_back();
  entry.name = std::move(name);
  entry.is_shown = IsShown(entry.name);
  FactSinks sinks = entry.is_shown ? sinks_ : FactSinks();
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

__attribute__((noinline)) void Pairer::AddNote(const Event& note,
                                               const Route& source,
                                               const Route& route) {
  Notes& notes = notes_by_process_[route.process];
  if (note.role == Role::kUsage) {
    if (!notes.usage) {
      notes.usage.emplace();
    }
    return notes.usage->AddNote(note);
  }
  if (note.role == Role::kStopBound) {
    notes.stop_bound_ns = note.length_ns;
    return;
  }
  if (note.role == Role::kStop) {
    return AddStop(note, route.process);
  }
  if (note.role == Role::kOrigin) {
    const TaskName& task = task_names_[route.name_index];
    notes.task = task.is_unnamed ? absl::string_view() : task.name;
    notes.work_ns = note.length_ns;
    return;
  }
  const ChannelEntry& entry = channels_[route.name_index];
  const MessageKey message = {source.writer, note.seq};
  notes.causes.push_back({route.name_index, entry.name, entry.is_shown, message,
                          route.reader != nullptr
                              ? route.reader->FindReceipt(message)
                              : std::nullopt});
}

void Pairer::AddStop(const Event& stop, int process) {
  const auto before = [&](int64_t ns) { return Shifted(stop.stamp_ns, -ns); };
  const std::optional<fact::ProcessStop> confirmed =
      silences_by_process_[process].Confirm(
          {process,
           {before(stop.length_ns), stop.stamp_ns},
           before(notes_by_process_[process].stop_bound_ns)});
  // Where events went unrecorded, a silence shows nothing.
  if (confirmed && context_.coverage.IsSeen(process, confirmed->span)) {
    sinks_.Publish(*confirmed);
  }
}

std::optional<RecordedUsage> Pairer::TakeUsage(int process) {
  return std::exchange(notes_by_process_[process].usage, std::nullopt);
}

__attribute__((noinline)) void Pairer::EndMeasuredRun(const Event& event,
                                                      const Route& route) {
  tasks_.AddMeasured(event, TakeUsage(route.process).value_or(RecordedUsage()),
                     route.task);
}

void Pairer::EndCallback(const Event& event, const Route& source,
                         const Route& route) {
  std::optional<RecordedUsage>& measured =
      notes_by_process_[route.process].usage;
  if (event.role == Role::kMeasuredEnd && !measured) {
    measured.emplace();
  }
  TracedTask* const task = source.consumer_task;
  route.callbacks->EndCallback(
      *source.consumer_index, {source.writer, event.seq}, event.stamp_ns,
      event.role == Role::kMeasuredEnd ? &measured->usage : nullptr, task);
  if (event.role == Role::kMeasuredEnd) {
    measured.reset();
  }
}

inline void Pairer::AddTransportEvent(const Event& event, Route* source,
                                      Route* route) {
  const TransPerf stage = event.stage();
  dataflow_.AddStage(event, route->port);
  if (stage == TransPerf::TRANSMIT_BEGIN) {
    return AddSend(event, source->writer, *route);
  }
  if (event.role == Role::kMeasuredEnd &&
      (route->channel == nullptr || source->consumer.empty())) {
    // No callback is paired here, and the next event must not get these notes.
    notes_by_process_[route->process].usage.reset();
  }
  if (route->channel == nullptr) {
    return;
  }
  if (stage < kFirstReaderStage) {
    return route->channel->AddWriterStage(route->process, event);
  }
  if (route->reader == nullptr) {
    route->reader =
        route->channel->AddReader(route->process, JoiningTime(*route->port));
  }
  if (!source->consumer.empty()) {
    return AddConsumerStage(event, source, route);
  }
  const MessageKey message = {source->writer, event.seq};
  if (stage == TransPerf::DISPATCH) {
    if (route->callbacks != nullptr) {
      route->callbacks->AddDispatch(message, event.stamp_ns);
    }
    if (route->service != nullptr && !route->has_requests) {
      route->service->AddResponse(message, event.stamp_ns);
    }
  }
  ShowToChains(event,
               route->reader->receipts().Add(stage, message, event.stamp_ns),
               *source, *route);
}

inline void Pairer::ShowToChains(const Event& event, int64_t receipt,
                                 const Route& source, const Route& route) {
  for (ChainLinker* chain : route.chains) {
    chain->AddReaderStage({event,
                           source.writer,
                           source.consumer,
                           {route.reader->id(), receipt},
                           *route.port,
                           *route.reader});
  }
}

inline void Pairer::AddSend(const Event& event, WriterId writer,
                            const Route& route) {
  const fact::Send send = {
      {route.name_index,
       route.channel != nullptr
           ? route.channel->AddSend(route.process, writer, event)
           : kNoIndex},
      route.process,
      writer,
      event.seq,
      event.stamp_ns};
  if (event.role != Role::kEvent) {
    return AddSendWithWork(event, send, route);
  }
  if (route.has_requests) {
    route.service->AddRequest(send, /*task=*/{}, /*thread=*/0);
  }
  for (ChainLinker* chain : route.chains) {
    chain->AddSend(send, nullptr, *route.port);
  }
}

__attribute__((noinline)) void Pairer::AddSendWithWork(const Event& event,
                                                       const fact::Send& send,
                                                       const Route& route) {
  Notes& notes = notes_by_process_[route.process];
  const ChannelEntry& entry = channels_[route.name_index];
  fact::Work work = {send,
                     entry.name,
                     entry.is_shown,
                     std::exchange(notes.task, {}),
                     std::nullopt,
                     notes.causes,
                     event.role == Role::kSendWithSomeCauses};
  if (const int64_t work_ns = std::exchange(notes.work_ns, 0); work_ns > 0) {
    work.begin_ns = std::max<int64_t>(send.sent_ns - work_ns, 0);
  }
  const std::optional<RecordedUsage> measured = TakeUsage(route.process);
  if (const TimeSpan span = {work.begin_ns.value_or(0), send.sent_ns};
      measured && work.begin_ns &&
      context_.coverage.IsSeen(route.process, span)) {
    work.usage = DivideWork(span, *measured);
  }
  if (route.has_requests) {
    route.service->AddRequest(send, work.task,
                              measured ? measured->usage.thread : 0);
  }
  sinks_.Publish(work);
  for (ChainLinker* chain : route.chains) {
    chain->AddSend(send, &work, *route.port);
  }
  notes.causes.clear();
}

__attribute__((noinline)) void Pairer::AddConsumerStage(const Event& event,
                                                        Route* source,
                                                        Route* route) {
  if (route->callbacks == nullptr) {
    route->callbacks = route->channel->AddConsumersOf(*route->reader);
  }
  CallbackPairer& callbacks = *route->callbacks;
  if (!source->consumer_index) {
    source->consumer_index = callbacks.IndexOf(source->consumer);
  }
  if (source->consumer_task == nullptr) {
    const auto task = task_by_name_.find({source->consumer, route->process});
    source->consumer_task =
        task != task_by_name_.end() ? task->second : nullptr;
  }
  // The time in a callback is no part of its message's latency.
  if (event.stage() == TransPerf::TRANS_END) {
    return EndCallback(event, *source, *route);
  }
  const uint32_t consumer = *source->consumer_index;
  const MessageKey message = {source->writer, event.seq};
  const int64_t receipt = route->reader->receipts().AddAfterDispatch(
      event.stage(), message, callbacks.DispatchTimeFor(consumer, message),
      event.stamp_ns);
  ShowToChains(event, receipt, *source, *route);
  if (event.stage() == TransPerf::CALLBACK) {
    const TracedTask* const task = source->consumer_task;
    callbacks.BeginCallback(consumer, message, event.stamp_ns,
                            task != nullptr ? task->created_ns : kNoStamp);
  }
}

inline void Pairer::AddSchedulerEvent(const Event& event, Route* route) {
  if (route->task == nullptr) {
    AddTask(route);
  }
  if (event.role == Role::kMeasuredEnd) {
    EndMeasuredRun(event, *route);
  } else {
    tasks_.Add(event, route->task);
  }
  if (event.step() == SchedPerf::NOTIFY_IN) {
    dataflow_.AddWakeUp(event.stamp_ns, *route->task);
  } else if (event.step() == SchedPerf::SWAP_IN ||
             event.step() == SchedPerf::SWAP_OUT) {
    if (event.step() == SchedPerf::SWAP_OUT) {
      dataflow_.AddRunEnd(event.stamp_ns, *route->task);
    }
    for (ChainLinker& chain : chains_) {
      chain.AddSwap(event, *route->task);
    }
  }
}

__attribute__((flatten)) void Pairer::Add(const Batch& batch) {
  for (const Source& source : batch.new_sources) {
    AddRoute(source);
  }
  const bool may_have_stops = batch.may_have_stops;
  int64_t now_ns = 0;
  for (const Event& event : batch.events) {
    Route& source = route_by_source_[event.source];
    Route& route = route_by_source_[source.base];
    now_ns = std::max(now_ns, event.stamp_ns);
    if (!event.is_event()) {
      AddNote(event, source, route);
      continue;
    }
    if (may_have_stops && !IsBackDated(event)) {
      silences_by_process_[route.process].AddEvent(event.stamp_ns);
    }
    if (event.type == EventType::TRANS_EVENT) {
      AddTransportEvent(event, &source, &route);
    } else {
      AddSchedulerEvent(event, &route);
    }
  }
  now_ns_ = now_ns;
  events_until_settling_ -= static_cast<int64_t>(batch.events.size());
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
  const int64_t sources =
      absl::c_count_if(route_by_source_, [&](const Route& route) {
        return &route == &route_by_source_[route.base] &&
               context_.coverage.LifeOf(route.process).span.end_ns >= now_ns;
      });
  events_until_settling_ =
      std::clamp(kManyEventsToSettle, kLeastEventsPerSourceToSettle * sources,
                 kEventsPerSourceToSettle * sources);
  for (const ChannelEntry& entry : channels_) {
    if (entry.pairer) {
      entry.pairer->Settle(now_ns, mode);
    }
  }
  for (ChainLinker& chain : chains_) {
    chain.Settle(now_ns, mode);
  }
  for (auto& [key, service] : services_) {
    service.Settle(now_ns, mode);
  }
  if (mode == SettleMode::kEndOfTrace) {
    dataflow_.Finish();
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
