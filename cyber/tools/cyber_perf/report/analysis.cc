#include "cyber/tools/cyber_perf/report/analysis.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/findings.h"
#include "cyber/tools/cyber_perf/report/inventory.h"
#include "cyber/tools/cyber_perf/report/observer.h"
#include "cyber/tools/cyber_perf/report/report_writer.h"
#include "cyber/tools/cyber_perf/report/stalls.h"

namespace apollo::cyber::perf {

namespace {

constexpr TimeSpan kNoSpan = {kMaxStampNs, 0};

// Settling visits every source, so it waits for this many events for each.
constexpr size_t kEventsPerSourceToSettle = 96;

// Beyond this many sends and receipts, channels try to save memory. A horizon
// above the default raises the number in proportion.
constexpr int64_t kMaxHeld = 200'000;

// Cyber RT writes an empty name for an id that it does not know.
constexpr absl::string_view kUnnamed = "(unnamed)";

TimeSpan Union(TimeSpan a, TimeSpan b) {
  return {std::min(a.begin_ns, b.begin_ns), std::max(a.end_ns, b.end_ns)};
}

}  // namespace

Analysis::Analysis(Catalog* catalog, Growth growth, AnalysisOptions options)
    : catalog_(*catalog),
      growth_(growth),
      options_(std::move(options)),
      clock_steps_(AlignClocks(catalog)) {
  scope_.horizon_ns =
      std::clamp<int64_t>(options_.horizon_ns, 1, kMaxStampNs / 4);
  scope_.observer = options_.observer;
  SetRange();
  UpdateProcesses();
  for (const std::vector<std::string>& chain : options_.chains) {
    std::vector<std::string> channels(chain.size());
    std::transform(chain.begin(), chain.end(), channels.begin(), Printable);
    chains_.emplace_back(std::move(channels), scope_, dataflow_);
  }
  if (scope_.observer != nullptr) {
    Report outline;
    FillOutline(&outline);
    scope_.observer->OnBegin(outline);
  }
}

void Analysis::SetRange() {
  TimeSpan files = kNoSpan;
  int64_t first_event_ns = kMaxStampNs;
  for (const TraceProcess& process : catalog_.processes()) {
    for (const TraceFile& part : process.parts) {
      if (part.has_stamps) {
        files = Union(files, SpanOnTimeline(part));
        first_event_ns = std::min(first_event_ns,
                                  Shifted(part.first_event_ns, part.shift_ns));
      }
    }
  }
  origin_ns_ = std::min(files.begin_ns, files.end_ns);
  const auto resolve = [&](const std::optional<TimeBound>& bound,
                           int64_t otherwise_ns) {
    return !bound ? otherwise_ns
                  : Shifted(bound->relative ? origin_ns_ : 0,
                            std::clamp(bound->ns, -kMaxStampNs, kMaxStampNs));
  };
  scope_.from_ns = resolve(options_.from, 0);
  scope_.to_ns = resolve(options_.to, kMaxStampNs);
  if (options_.detailed) {
    scope_.grid = TimeGrid::Covering(
        {std::max(std::min(first_event_ns, files.end_ns), scope_.from_ns),
         std::min(files.end_ns, scope_.to_ns)});
  }
}

void Analysis::UpdateProcesses() {
  scope_.processes.clear();
  for (const TraceProcess& process : catalog_.processes()) {
    const int64_t end_ns = growth_ == Growth::kNone
                               ? SpanOnTimeline(process.parts.back()).end_ns
                               : kMaxStampNs;
    scope_.processes.push_back({process.path, BlindSpans(process), end_ns});
  }
  spans_.resize(scope_.processes.size(), kNoSpan);
}

bool Analysis::IsShown(const std::string& name) const {
  return !options_.name_filter || options_.name_filter(name);
}

__attribute__((noinline)) void Analysis::AddRoute(const Source& source) {
  const std::string name =
      Printable(source.name.empty() ? kUnnamed : source.name);
  has_unnamed_ |= source.name.empty();
  Route& route = routes_.emplace_back();
  route.process = source.process;
  if (source.kind == EventKind::kScheduler) {
    if (source.name_index == tasks_.group_count()) {
      tasks_.AddGroup(name, IsShown(name));
    }
    route.task = tasks_.AddTask(source.name_index, source.process);
    return;
  }
  if (source.name_index == channels_.size()) {
    AddChannel(name);
  }
  const ChannelEntry& entry = channels_[source.name_index];
  route.port = dataflow_.AddPort(name, source.process);
  route.channel = entry.tracker.get();
  route.chain_uses = entry.chain_uses.empty() ? nullptr : &entry.chain_uses;
}

void Analysis::AddChannel(std::string name) {
  const auto index = static_cast<uint32_t>(channels_.size());
  ChannelEntry& entry = channels_.emplace_back();
  entry.name = std::move(name);
  entry.shown = IsShown(entry.name);
  for (ChainTracker& chain : chains_) {
    for (size_t position = 0; position < chain.channels().size(); ++position) {
      if (chain.channels()[position] == entry.name) {
        entry.chain_uses.push_back({&chain, position});
      }
    }
  }
  if (entry.shown || !entry.chain_uses.empty()) {
    entry.tracker = std::make_unique<ChannelTracker>(entry.name, index,
                                                     entry.shown, scope_);
  }
  if (!entry.chain_uses.empty()) {
    entry.tracker->set_on_pairing([&entry](const Pairing& pairing) {
      for (const ChainUse& use : entry.chain_uses) {
        use.chain->AddPairing(use.position, pairing);
      }
    });
  }
}

inline void Analysis::RouteTransport(const Event& event, Route* route) {
  dataflow_.AddTransport(event, route->port);
  if (route->channel == nullptr) {
    return;
  }
  if (event.id < kFirstReaderStage) {
    route->channel->AddWriterStage(route->process, event);
    if (route->chain_uses != nullptr && event.id == kTransmitBegin) {
      for (const ChainUse& use : *route->chain_uses) {
        use.chain->AddSend(use.position, event, *route->port);
      }
    }
    return;
  }
  if (route->reader == nullptr) {
    route->reader = route->channel->AddReader(route->process);
  }
  const int64_t receipt =
      route->reader->queue.Add(event.id, event.seq, event.stamp_ns);
  if (route->chain_uses != nullptr) {
    for (const ChainUse& use : *route->chain_uses) {
      use.chain->AddReaderStage(use.position, event, receipt, *route->port,
                                route->reader->queue);
    }
  }
}

inline void Analysis::RouteScheduler(const Event& event, const Route& route) {
  tasks_.Add(event, route.task);
  if (event.id == kNotifyIn) {
    dataflow_.AddNotify(event.stamp_ns, *route.task);
  } else if (event.id == kSwapIn || event.id == kSwapOut) {
    for (ChainTracker& chain : chains_) {
      chain.AddSwap(event, *route.task);
    }
  }
}

__attribute__((flatten)) void Analysis::Consume(const Batch& batch) {
  for (const Source& source : batch.new_sources) {
    AddRoute(source);
  }
  int64_t now_ns = 0;
  for (const Event& event : batch.events) {
    // The reader's core wrote the batch.
    __builtin_prefetch(reinterpret_cast<const char*>(&event) + 1024);
    Route& route = routes_[event.source];
    now_ns = std::max(now_ns, event.stamp_ns);
    if (scope_.Counts(event.stamp_ns)) {
      ++events_in_range_;
      spans_[route.process] =
          Union(spans_[route.process], {event.stamp_ns, event.stamp_ns});
    }
    if (event.kind == EventKind::kTransport) {
      RouteTransport(event, &route);
    } else {
      RouteScheduler(event, route);
    }
  }
  now_ns_ = now_ns;
  events_since_settling_ += batch.events.size();
  if (events_since_settling_ >= kEventsPerSourceToSettle * routes_.size()) {
    Settle(now_ns_, PatienceForNow());
  }
}

Patience Analysis::PatienceForNow() const {
  int64_t held = 0;
  for (const ChannelEntry& entry : channels_) {
    held += entry.tracker ? entry.tracker->held() : 0;
  }
  const int64_t scale =
      std::max<int64_t>(1, scope_.horizon_ns / AnalysisOptions().horizon_ns);
  return held > kMaxHeld * scale ? Patience::kSaveMemory : Patience::kFull;
}

void Analysis::Settle(int64_t now_ns, Patience patience) {
  events_since_settling_ = 0;
  for (const ChannelEntry& entry : channels_) {
    if (entry.tracker) {
      entry.tracker->Settle(now_ns, patience);
    }
  }
  for (ChainTracker& chain : chains_) {
    chain.Settle(now_ns, patience);
  }
}

std::string Analysis::UnknownChainChannel() const {
  for (const ChainTracker& chain : chains_) {
    for (const std::string& name : chain.channels()) {
      if (std::none_of(
              channels_.begin(), channels_.end(),
              [&](const ChannelEntry& entry) { return entry.name == name; })) {
        return name.empty() ? "\"\"" : name;
      }
    }
  }
  return "";
}

void Analysis::FillOutline(Report* report) const {
  report->set_origin_ns(origin_ns_);
  perf::FillOutline(catalog_, clock_steps_, scope_, report);
}

void Analysis::FillChannels(ReportWriter* writer) const {
  std::multimap<absl::string_view, const ChannelTracker*> by_name;
  for (const ChannelEntry& entry : channels_) {
    if (entry.shown) {
      by_name.emplace(entry.name, entry.tracker.get());
    }
  }
  for (const auto& [name, tracker] : by_name) {
    tracker->Fill(writer);
  }
}

void Analysis::Fill(const std::optional<TimeSpan>& span, Report* report) const {
  report->Clear();
  FillOutline(report);
  const std::vector<TimeSpan> spans =
      span ? std::vector<TimeSpan>(spans_.size(), *span) : spans_;
  if (const TimeSpan whole =
          std::accumulate(spans.begin(), spans.end(), kNoSpan, Union);
      whole.begin_ns <= whole.end_ns) {
    report->set_begin_ns(whole.begin_ns);
    report->set_end_ns(whole.end_ns);
  }
  report->set_events(events_in_range_);

  ReportWriter writer(scope_, spans_, report);
  FillFiles(catalog_, scope_, &writer);
  FillChannels(&writer);
  tasks_.Fill(spans, &writer);
  for (const StallNote& stall : DescribeStalls(*report)) {
    writer.Warn(WarningKind::kStall, stall.text);
  }
  for (const ChainTracker& chain : chains_) {
    chain.Fill(&writer);
  }
  for (const std::vector<std::string>& channels : dataflow_.SuggestChains()) {
    SuggestedChain* chain = report->add_suggested_chains();
    chain->set_name(absl::StrJoin(channels, ","));
    chain->mutable_channels()->Add(channels.begin(), channels.end());
  }
  if (has_unnamed_) {
    writer.Warn(
        WarningKind::kUnnamed,
        "Some events have no name, as their ids were never registered. \"",
        kUnnamed, "\" may mix several channels or tasks.");
  }
  writer.FlushWarnings();
  AddFindings(report);
}

void Analysis::ResetFigures() {
  for (const ChannelEntry& entry : channels_) {
    if (entry.tracker) {
      entry.tracker->ResetFigures();
    }
  }
  tasks_.ResetFigures();
  events_in_range_ = 0;
}

}  // namespace apollo::cyber::perf
