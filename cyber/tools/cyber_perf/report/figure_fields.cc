#include "cyber/tools/cyber_perf/report/figure_fields.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/figures/channel_graph.h"
#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/report/unknown_usage.h"
#include "cyber/tools/cyber_perf/report/unseen.h"

namespace apollo::cyber::perf {

namespace {

const char* RuleName(fact::LinkRule rule) {
  switch (rule) {
    case fact::LinkRule::kRecorded:
      return "recorded";
    case fact::LinkRule::kCallback:
      return "callback";
    case fact::LinkRule::kOldestUnconsumed:
      return "oldest_unconsumed";
    case fact::LinkRule::kNewestBeforeRun:
      return "newest_before_run";
    case fact::LinkRule::kNewestBeforeSend:
      break;
  }
  return "newest_before_send";
}

// Cyber RT ends a callback's run in the state READY. A run that ends otherwise,
// and at once, has found nothing to work on.
bool IsStarved(absl::string_view name, const TaskGroup& group) {
  constexpr int64_t kManyWakeUps = 20;
  const TaskCounts& counts = group.counts;
  if (group.runs_on_threads || fact::IsPoolTaskName(name)) {
    return false;
  }
  return counts.callbacks > 0
             ? counts.wake_ups_in_vain >= kManyWakeUps
             : counts.wake_ups_in_vain >= Activity::kRhythm &&
                   counts.run_time.Permille(900) < TaskCounts::kEmptyRunNs;
}

class FieldWriter {
 public:
  FieldWriter(const Catalog& catalog, const Figures& figures, Report* report)
      : scope_(figures.scope()),
        report_(*report),
        unseen_(catalog, figures, report),
        source_tasks_(figures.flows().SourceTasks()) {}

  void AddChannel(const ChannelFigures& figures) {
    detailing_ = scope_.detailing_of(figures.name());
    const SendFigures& sends = figures.sends();
    Channel* channel = report_.add_channels();
    channel->set_name(std::string{figures.name()});
    channel->set_sent(sends.cadence().count());
    channel->set_unrecorded_sends(sends.seq_gaps().skipped());
    channel->set_writers(static_cast<int32_t>(
        std::min<int64_t>(sends.seq_gaps().writers(), INT32_MAX)));
    channel->set_close_calls(figures.counts().close_calls);
    channel->set_negative_latencies(figures.counts().negative_latencies);
    for (const int process : sends.processes()) {
      channel->add_writer_paths(PathOf(process));
    }
    for (const absl::string_view task : source_tasks_[figures.name()]) {
      channel->add_source_tasks(std::string{task});
    }
    FillCadence(figures, channel);
    SetStall(figures.Silence(), &Channel::mutable_silence, channel);
    SetStall(figures.deaf_start(), &Channel::mutable_deaf_start, channel);
    Histogram latency;
    WorstSample worst;
    for (const ReaderFigures& reader : figures.readers()) {
      AddReader(figures, reader, channel);
      latency.Add(reader.counts.latency);
      worst.Offer(reader.counts.worst);
    }
    std::sort(
        channel->mutable_readers()->pointer_begin(),
        channel->mutable_readers()->pointer_end(),
        [](const Reader* a, const Reader* b) { return a->path() < b->path(); });
    *channel->mutable_latency() = DistributionOf(latency);
    *channel->mutable_worst() = WorstOf(worst);
    if (HasSeries()) {
      *channel->mutable_latency_over_time() =
          SeriesOf(figures.latency_over_time(), Samples::kMessages);
      if (channel->lost() + channel->maybe_lost() > 0) {
        *channel->mutable_missed_over_time() =
            SeriesOf(figures.missed_over_time(), Samples::kCounts);
      }
    }

    for (const TransPerf from : StageSet::All()) {
      for (const TransPerf to : StageSet::All().After(from)) {
        if (const Histogram* between = figures.Between(from, to)) {
          Stage* stage = channel->add_stages();
          stage->set_from(StageName(from));
          stage->set_to(StageName(to));
          *stage->mutable_latency() = DistributionOf(*between);
        }
      }
    }
    unseen_.Fill(figures, channel);
    for (const auto& [name, consumer] : figures.consumers().by_name()) {
      detailing_ = scope_.detailing_of(name);
      AddConsumer(name, consumer, channel);
    }
  }

  void AddTask(const TaskName& name) {
    detailing_ = scope_.detailing_of(name.name);
    Task* task = report_.add_tasks();
    TaskGroup all;
    std::map<std::string, int> uses;
    for (const auto& [program, group] : name.by_program) {
      all.Add(group);
      ++uses[report_.processes(program).module()];
    }
    FillTask(name.name, all, task);
    for (const auto& [program, group] : name.by_program) {
      Task* part = task;
      if (name.by_program.size() > 1) {
        part = task->add_programs();
        FillTask(name.name, group, part);
      }
      const Process& first = report_.processes(program);
      part->set_program(!first.module().empty() && uses[first.module()] == 1
                            ? first.module()
                            : first.label() + (program == name.overflow_program
                                                   ? " and later ones"
                                                   : ""));
    }
  }

  void FillTask(absl::string_view name, const TaskGroup& group,
                Task* task) const {
    const TaskCounts& counts = group.counts;
    task->set_name(std::string{name});
    task->set_starved(IsStarved(name, group));
    unseen_.Fill(group, task);
    task->set_on_thread(group.runs_on_threads);
    task->set_runs(counts.runs);
    task->set_callbacks(counts.callbacks);
    task->set_activations(counts.activations);
    task->set_unmatched_swaps(counts.unmatched_swaps);
    task->set_total_run_ns(counts.total_run_ns);
    task->set_load(group.Load(scope_, &TaskGroup::Busy::run_ns));
    FillParts(group, task);
    if (counts.period_ns > 0) {
      task->set_period_ns(counts.period_ns);
      task->set_overruns(counts.overruns);
    }
    *task->mutable_run_time() = DistributionOf(counts.run_time);
    *task->mutable_wait() = DistributionOf(counts.wait);
    *task->mutable_activation_time() = DistributionOf(counts.activation_time);
    *task->mutable_activation_run_time() =
        DistributionOf(counts.activation_run_time);
    *task->mutable_worst_run() = WorstOf(counts.worst_run);
    *task->mutable_worst_wait() = WorstOf(counts.worst_wait);
    if (HasSeries()) {
      *task->mutable_run_over_time() =
          SeriesOf(counts.run_over_time, Samples::kRuns);
    }
    SetStall(counts.unfinished_run, &Task::mutable_unfinished_run, task);
    SetStall(counts.unfinished_wait, &Task::mutable_unfinished_wait, task);
    SetOpenSample(counts.open_run, counts.run_time, &Task::mutable_open_run,
                  task);
    SetOpenSample(counts.open_wait, counts.wait, &Task::mutable_open_wait,
                  task);
    SetOpenSample(counts.open_activation, counts.activation_time,
                  &Task::mutable_open_activation, task);
    for (const auto& [process, busy] : group.busy_by_process) {
      task->add_paths(PathOf(process));
    }
    std::set<int> processors;
    for (const auto& [process, processor] : group.pinned_to) {
      processors.insert(processor);
    }
    *task->mutable_processors() = {processors.begin(), processors.end()};
  }

  void FillParts(const TaskGroup& group, Task* task) const {
    const TaskCounts& counts = group.counts;
    const UsageCounts runs = counts.RunUsage();
    FillUsage(runs, "run", task);
    if (runs.is_measured()) {
      task->set_cpu_load(group.Load(scope_, &TaskGroup::Busy::cpu_ns));
    }
    if (const UsageCounts& callbacks = counts.callback_usage;
        callbacks.is_measured() ||
        (runs.is_measured() && callbacks.lacks_long_ones())) {
      FillUsage(callbacks, "callback", task->mutable_callback_parts());
    }
    if (counts.job_usage.is_measured()) {
      *task->mutable_handed_over_time() = DistributionOf(counts.job_time);
      FillUsage(counts.job_usage, "job", task->mutable_handed_over_parts());
    }
    if (const double load = group.Load(scope_, &TaskGroup::Busy::job_cpu_ns);
        load > 0 || task->has_handed_over_parts()) {
      task->set_handed_over_cpu_load(load);
    }
  }

  void AddProcessors(const TaskFigures& tasks) {
    std::map<std::pair<int, int>, Processor*> entries;
    for (const auto& [key, load] : tasks.processors()) {
      const auto [process, id] = key;
      Processor* processor = entries[key] = report_.add_processors();
      processor->set_path(PathOf(process));
      processor->set_id(id);
      processor->set_runs(load.runs);
      processor->set_busy_ns(load.busy_ns);
      if (const int64_t seen_ns = scope_.SeenNs(process); seen_ns > 0) {
        processor->set_utilization(std::min(
            1.0,
            static_cast<double>(load.busy_ns) / static_cast<double>(seen_ns)));
      }
    }
    for (const TaskName* name : tasks.SortedNames()) {
      for (const auto& [program, group] : name->by_program) {
        for (const std::pair<int, int>& key : group.pinned_to) {
          entries[key]->add_tasks(std::string{name->name});
        }
      }
    }
  }

  void AddChain(const ChainFigures& figures) {
    const std::vector<std::string>& channels = figures.channels;
    Chain* chain = report_.add_chains();
    chain->set_name(absl::StrJoin(channels, ","));
    detailing_ = scope_.detailing_of(chain->name());
    *chain->mutable_channels() = {channels.begin(), channels.end()};
    chain->set_unpaired(figures.untraced);
    chain->set_doubtful(figures.Doubtful());
    chain->set_estimated(chain->doubtful() > 0);
    // An offset between two clocks can add to a time, too.
    chain->set_lower_bound(figures.IsLowerBound() &&
                           report_.clock_pairs().empty());
    *chain->mutable_latency() = DistributionOf(figures.latency);
    *chain->mutable_worst() = WorstOf(figures.worst);
    chain->set_exact(figures.IsExact() && !MayOutlastHorizon(channels));
    *chain->mutable_reaction() = DistributionOf(figures.reaction);
    *chain->mutable_worst_reaction() = WorstOf(figures.worst_reaction);
    for (const auto& [task, end] : figures.first_callbacks) {
      *chain->add_first_callbacks() = ChainEndOf(task, end);
    }
    for (const auto& [task, end] : figures.last_callbacks) {
      *chain->add_last_callbacks() = ChainEndOf(task, end);
    }
    unseen_.Fill(figures, chain);
    SetStall(figures.FindStall(), &Chain::mutable_no_reaction, chain);
    if (HasSeries()) {
      *chain->mutable_latency_over_time() =
          SeriesOf(figures.latency_over_time, Samples::kMessages);
      *chain->mutable_reaction_over_time() =
          SeriesOf(figures.reaction_over_time, Samples::kMessages);
    }
    for (size_t i = 0; i < channels.size(); ++i) {
      const HopFigures& source = figures.hops[i];
      Hop* hop = chain->add_hops();
      hop->set_from(channels[i == 0 ? 0 : i - 1]);
      hop->set_to(channels[i]);
      hop->set_task(std::string{source.task});
      hop->set_share(figures.ShareOf(source));
      hop->set_unpaired_outputs(source.untraced_outputs);
      hop->set_unused_inputs(source.unused_inputs);
      *hop->mutable_latency() = DistributionOf(source.latency);
      *hop->mutable_worst() = WorstOf(source.worst);
      hop->set_worst_age_ns(source.worst_age_ns);
      *hop->mutable_processing() = DistributionOf(source.processing);
      *hop->mutable_transport() = DistributionOf(source.transport);
      *hop->mutable_queue() = DistributionOf(source.queue);
      *hop->mutable_work() = DistributionOf(source.work);
      if (const std::optional<fact::LinkRule> rule = source.CommonestRule()) {
        hop->set_rule(RuleName(*rule));
      }
      hop->set_estimated(source.Doubtful() > 0);
    }
  }

  void AddStops(int index, const StopCounts& stops) {
    Process* process = report_.mutable_processes(index);
    process->set_stops(stops.count);
    SetStall(stops.longest, &Process::mutable_longest_stop, process);
  }

  // The report must have its channels.
  void AddService(absl::string_view name, const ServiceFigures& figures) {
    detailing_ = scope_.detailing_of(name);
    Service* service = report_.add_services();
    service->set_name(std::string{name});
    service->set_calls(figures.calls);
    service->set_unanswered(figures.unanswered);
    *service->mutable_round_trip() = DistributionOf(figures.round_trip);
    *service->mutable_worst() = WorstOf(figures.worst);
    service->set_worst_caller(std::string{figures.worst_caller});
    // Every client gets every response, so only an id shows whose it is.
    service->set_estimated(
        figures.lacks_ids &&
        absl::c_any_of(report_.channels(), [&](const Channel& channel) {
          const auto part = ServiceChannel::Parse(channel.name());
          return part && part->service == name &&
                 (channel.writers() > 1 || channel.unpaired() > 0);
        }));
  }

 private:
  enum class Samples { kCounts, kRuns, kMessages };

  bool HasSeries() const { return detailing_.grid.steps > 0; }
  const std::string& PathOf(int process) const {
    return report_.processes(process).path();
  }

  void AddReader(const ChannelFigures& figures, const ReaderFigures& source,
                 Channel* channel) const {
    const LossCount::Totals totals = source.loss.totals();
    const ReaderFigures::Counts& counts = source.counts;
    if (counts.received + counts.duplicates + totals.lost + totals.maybe_lost ==
        0) {
      return;
    }
    Reader* reader = channel->add_readers();
    reader->set_path(PathOf(source.process));
    reader->set_received(counts.received);
    reader->set_lost(totals.lost);
    reader->set_maybe_lost(totals.maybe_lost);
    reader->set_unpaired(totals.unpaired);
    reader->set_duplicates(counts.duplicates);
    reader->set_history(counts.history);
    *reader->mutable_latency() = DistributionOf(counts.latency);
    *reader->mutable_worst() = WorstOf(counts.worst);
    SetStall(figures.SilenceOf(source), &Reader::mutable_silence, reader);

    channel->set_received(channel->received() + counts.received);
    channel->set_duplicates(channel->duplicates() + counts.duplicates);
    channel->set_history(channel->history() + counts.history);
    channel->set_late(channel->late() + totals.late);
    channel->set_lost(channel->lost() + totals.lost);
    channel->set_maybe_lost(channel->maybe_lost() + totals.maybe_lost);
    channel->set_unpaired(channel->unpaired() + totals.unpaired);
  }

  void AddConsumer(absl::string_view name, const ConsumerFigures::Named& source,
                   Channel* channel) const {
    const ConsumerCounts& counts = source.counts;
    Consumer* consumer = channel->add_consumers();
    consumer->set_name(std::string{name});
    consumer->set_callbacks(counts.callbacks);
    consumer->set_skipped(counts.skipped);
    consumer->set_maybe_skipped(counts.maybe_skipped);
    *consumer->mutable_queue_time() = DistributionOf(counts.queue_time);
    *consumer->mutable_callback_time() = DistributionOf(counts.callback_time);
    *consumer->mutable_worst_queue() = WorstOf(counts.worst_queue);
    *consumer->mutable_worst_callback() = WorstOf(counts.worst_callback);
    for (const int process : source.processes) {
      consumer->add_paths(PathOf(process));
    }
    SetStall(counts.stall, &Consumer::mutable_stall, consumer);
    FillUsage(counts.usage, "callback", consumer);
    unseen_.Fill(source, consumer);
    channel->set_skipped(channel->skipped() + counts.skipped);
  }

  // `subject` is a Task, a Consumer or TimeParts.
  template <typename Subject>
  void FillUsage(const UsageCounts& counts, absl::string_view noun,
                 Subject* subject) const {
    const auto part = [&](const Histogram& times) {
      return IsMostlyUndivided(counts) ? Distribution() : DistributionOf(times);
    };
    *subject->mutable_cpu_time() = DistributionOf(counts.cpu());
    *subject->mutable_preempted_time() = part(counts.preempted());
    *subject->mutable_blocked_time() = part(counts.blocked());
    if (counts.is_measured()) {
      *subject->mutable_off_cpu_time() = DistributionOf(counts.off_cpu());
      subject->set_major_faults(counts.major_faults());
    }
    const Unseen cpu = CpuUnseen(counts, noun, report_);
    if (cpu.share() > 0) {
      *subject->mutable_cpu_unseen() = cpu;
    }
    if (Unseen rest = OffCpuUnseen(counts, noun, cpu, report_);
        rest.share() > 0) {
      *subject->mutable_off_cpu_unseen() = std::move(rest);
    }
  }

  // Returns whether a receipt on one of the channels may have come beyond the
  // horizon, and so be missing from a chain.
  bool MayOutlastHorizon(const std::vector<std::string>& channels) const {
    return absl::c_any_of(report_.channels(), [&](const Channel& channel) {
      return (channel.late() > 0 ||
              (channel.unpaired() > 0 && report_.blind_spans().empty())) &&
             absl::c_linear_search(channels, channel.name());
    });
  }

  ChainEnd ChainEndOf(absl::string_view task,
                      const ChainEndFigures& figures) const {
    ChainEnd end;
    end.set_task(std::string{task});
    *end.mutable_queue_time() = DistributionOf(figures.queue_time);
    *end.mutable_callback_time() = DistributionOf(figures.callback_time);
    return end;
  }

  void FillCadence(const ChannelFigures& figures, Channel* channel) const {
    const ReaderFigures* stand_in = figures.StandInForWriter();
    const Cadence& cadence =
        stand_in != nullptr ? stand_in->cadence : figures.sends().cadence();
    SendFigures::Gaps gaps = figures.sends().CountGaps();
    if (stand_in != nullptr) {
      gaps.Add(cadence);
    }
    *channel->mutable_period() = DistributionOf(cadence.periods());
    if (HasSeries()) {
      Series* series = channel->mutable_messages_over_time();
      *series = SeriesOf(cadence.over_time(), Samples::kCounts);
      for (int step = 0; step < series->count_size(); ++step) {
        series->add_rate_hz(cadence.rate_over_time().HzAt(step).value_or(-1));
      }
    }
    SetOpenSample(
        stand_in != nullptr ? figures.Silence() : figures.sends().open_period(),
        cadence.periods(), &Channel::mutable_open_period, channel);
    SetOpenSample(figures.sends().late_start(), cadence.periods(),
                  &Channel::mutable_late_start, channel);
    channel->set_active_rate_hz(cadence.ActiveRateHz(scope_));
    channel->set_rate_hz(cadence.RateHz(scope_));
    channel->set_gap_count(gaps.count);
    for (const Cadence::Period& period : gaps.longest) {
      Gap* gap = channel->add_gaps();
      gap->set_at_ns(period.at_ns);
      gap->set_after_seq(period.after_seq);
      gap->set_length_ns(period.length_ns);
    }
  }

  template <int kBits>
  Distribution DistributionOf(const BasicHistogram<kBits>& histogram) const {
    Distribution distribution;
    distribution.set_count(histogram.count());
    distribution.set_min_ns(histogram.min());
    distribution.set_mean_ns(histogram.mean());
    distribution.set_p50_ns(histogram.Permille(500));
    distribution.set_p90_ns(histogram.Permille(900));
    distribution.set_p99_ns(histogram.Permille(990));
    distribution.set_p999_ns(histogram.Permille(999));
    distribution.set_max_ns(histogram.max());
    if (detailing_.has_histograms) {
      for (const auto& bin : histogram.Bins()) {
        Distribution::Bucket* bucket = distribution.add_histogram();
        bucket->set_low_ns(bin.low_ns);
        bucket->set_high_ns(bin.high_ns);
        bucket->set_count(bin.count);
      }
    }
    return distribution;
  }

  static Series SeriesOf(const TimeSeries& source, Samples samples) {
    Series series;
    series.set_begin_ns(source.grid().begin_ns);
    series.set_step_ns(source.grid().step_ns);
    for (int step = 0; step < source.grid().steps; ++step) {
      const TimeSeries::Cell cell = source.At(step);
      series.add_count(cell.count);
      series.add_sum_ns(cell.sum_ns);
      series.add_max_ns(cell.max.value_ns);
      if (samples != Samples::kCounts) {
        series.add_max_at_ns(cell.max.at_ns);
      }
      if (samples == Samples::kMessages) {
        series.add_max_seq(cell.max.seq);
      }
    }
    return series;
  }

  Worst WorstOf(const WorstSample& sample) const {
    Worst worst;
    if (!sample.empty()) {
      worst.set_value_ns(sample.value_ns);
      worst.set_at_ns(sample.at_ns);
      worst.set_seq(sample.seq);
      worst.set_path(PathOf(sample.process));
    }
    return worst;
  }

  // These two leave the field unset if there is no stall.
  template <typename Field, typename Message>
  void SetStall(const StallSpan& wait, Field* (Message::*field)(),
                Message* message) const {
    if (wait.length_ns > 0) {
      Field* stall = (message->*field)();
      stall->set_at_ns(wait.since_ns);
      stall->set_length_ns(wait.length_ns);
      stall->set_path(PathOf(wait.process));
    }
  }

  template <typename Message>
  void SetOpenSample(const StallSpan& wait, const Histogram& ended,
                     OpenSample* (Message::*field)(), Message* message) const {
    if (wait.length_ns > 0) {
      SetStall(wait, field, message);
      Histogram all = ended;
      all.Add(wait.length_ns);
      *(message->*field)()->mutable_including() = DistributionOf(all);
    }
  }

  const Scope& scope_;
  Report& report_;
  const UnseenFinder unseen_;
  std::map<absl::string_view, std::set<absl::string_view>> source_tasks_;
  // This is for the entry that is being written.
  Detailing detailing_;
};

void AddEdges(const std::vector<EdgeFigures>& edges, Report* report) {
  for (const EdgeFigures& source : edges) {
    if (source.is_shown && source.messages > 0) {
      Edge* edge = report->add_edges();
      edge->set_from(std::string{source.from});
      edge->set_to(std::string{source.to});
      edge->set_task(std::string{source.task});
      edge->set_messages(source.messages);
    }
  }
}

void AddSuggestedChains(const FlowFigures& flows,
                        const std::vector<fact::Edge>& edges, Report* report) {
  EdgeSet all;
  EdgeSet sure;
  for (const fact::Edge& edge : edges) {
    all.emplace(edge.from, edge.to);
    if (!edge.is_guess) {
      sure.emplace(edge.from, edge.to);
    }
  }
  const auto is_guess = [&](const std::string& from, const std::string& to) {
    return sure.count({from, to}) == 0;
  };
  // Guesses must not crowd out the paths that were recorded.
  std::vector<Path> paths = ChannelGraph(flows.Graph()).MainPaths();
  for (const Path& path : ChannelGraph(all).MainPaths()) {
    if (!absl::c_linear_search(paths, path)) {
      paths.push_back(path);
    }
  }
  for (const Path& path : paths) {
    SuggestedChain* chain = report->add_suggested_chains();
    chain->set_guess(absl::c_adjacent_find(path, is_guess) != path.end());
    chain->set_name(absl::StrJoin(path, ","));
    *chain->mutable_channels() = {path.begin(), path.end()};
  }
}

}  // namespace

void AddFigures(const Catalog& catalog, const Figures& figures,
                const std::vector<fact::Edge>& edges, Report* report) {
  const EventExtent& events = figures.scope().pairing.events;
  if (const TimeSpan span = figures.scope().window.value_or(events.span());
      !span.empty()) {
    report->set_begin_ns(span.begin_ns);
    report->set_end_ns(span.end_ns);
  }
  report->set_events(events.count());
  FieldWriter writer(catalog, figures, report);
  for (const ChannelFigures* channel : figures.ChannelsByName()) {
    writer.AddChannel(*channel);
  }
  for (const TaskName* name : figures.tasks().SortedNames()) {
    if (name->is_shown) {
      writer.AddTask(*name);
    }
  }
  writer.AddProcessors(figures.tasks());
  for (const ChainFigures& chain : figures.chains()) {
    writer.AddChain(chain);
  }
  for (const auto& [name, service] : figures.flows().services()) {
    writer.AddService(name, service);
  }
  for (const auto& [process, stops] : figures.stops_by_process()) {
    writer.AddStops(process, stops);
  }
  AddUsageNotes(report);
  AddEdges(figures.flows().Edges(), report);
  AddSuggestedChains(figures.flows(), edges, report);
}

}  // namespace apollo::cyber::perf
