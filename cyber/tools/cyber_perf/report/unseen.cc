#include "cyber/tools/cyber_perf/report/unseen.h"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/pairing/service_pairer.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

template <typename... Pieces>
Unseen Share(double share, const Pieces&... reason) {
  Unseen unseen;
  if (share > 0) {
    unseen.set_share(std::min(share, 1.0));
    unseen.set_reason(absl::StrCat(reason...));
  }
  return unseen;
}

double Ratio(int64_t part, int64_t rest) {
  return part > 0 ? static_cast<double>(part) /
                        (static_cast<double>(part) + static_cast<double>(rest))
                  : 0;
}

// One cause often shows in several ways, so shares do not add up. The first of
// the largest is kept; but a blind span, which callers put first, explains best
// unless it is clearly smaller.
Unseen Largest(std::initializer_list<Unseen> all) {
  Unseen largest;
  for (const Unseen& unseen : all) {
    if (unseen.share() > 2 * largest.share() || unseen.distorts()) {
      largest.set_reason(unseen.reason());
    }
    largest.set_share(std::max(largest.share(), unseen.share()));
    largest.set_distorts(largest.distorts() || unseen.distorts());
  }
  return largest;
}

Unseen LargestOf(const std::map<int, Unseen>& by_process,
                 const std::vector<int>& processes) {
  Unseen largest;
  for (const int process : processes) {
    if (const auto found = by_process.find(process);
        found != by_process.end()) {
      largest = Largest({largest, found->second});
    }
  }
  return largest;
}

// Where writers share seqs, a receipt too many or too few leaves it open which
// send each of the others had.
Unseen AmbiguousPairs(const Channel& channel, int64_t repeats) {
  const int64_t odd =
      (channel.writers() > 1 ? channel.duplicates() : 0) +
      (channel.close_calls() > 0 ? channel.lost() + repeats : 0);
  return Share(Ratio(odd, channel.received()),
               "Several writers use the same seqs, and messages were lost or "
               "repeated, so some may be paired wrongly. Mend that first.");
}

Unseen SkippedSeqs(int64_t skipped, int64_t recorded) {
  return Share(Ratio(skipped, recorded), "The seq skips ",
               Counted(skipped, "number"),
               ", so events were dropped. Record with a larger buffer.");
}

std::vector<int> ReadersOf(const ChannelFigures& channel) {
  std::vector<int> processes;
  for (const ReaderFigures& reader : channel.readers()) {
    if (reader.process >= 0) {
      processes.push_back(reader.process);
    }
  }
  return processes;
}

// Between lined-up clocks, a latency only says how much slower than the fastest
// a message was. So does the stage that crosses from one machine to the other.
void KeepOnlySpread(Channel* channel) {
  channel->mutable_latency_spread()->Swap(channel->mutable_latency());
  channel->mutable_worst()->Clear();
  channel->clear_latency_over_time();
  channel->clear_negative_latencies();
  const auto is_of_writer = [](const std::string& name) {
    return absl::c_any_of(
        std::vector{TransPerf::TRANSMIT_BEGIN, TransPerf::SERIALIZE,
                    TransPerf::SEND},
        [&](TransPerf stage) { return name == StageName(stage); });
  };
  auto& stages = *channel->mutable_stages();
  stages.erase(std::remove_if(stages.begin(), stages.end(),
                              [&](const Stage& stage) {
                                return is_of_writer(stage.from()) &&
                                       !is_of_writer(stage.to());
                              }),
               stages.end());
}

}  // namespace

BlindSpan BlindSpanOf(const Report& report, int process,
                      const fact::BlindSpan& blind) {
  static_assert(int{BlindSpan::DISORDER} == fact::BlindSpan::kDisorder);
  BlindSpan span;
  span.set_path(report.processes(process).path());
  span.set_cause(static_cast<BlindSpan::Cause>(blind.cause));
  span.set_begin_ns(blind.span.begin_ns);
  span.set_end_ns(blind.span.end_ns);
  return span;
}

UnseenFinder::UnseenFinder(const Catalog& catalog, const Figures& figures,
                           Report* report)
    : scope_(figures.scope()),
      report_(*report),
      clocks_(catalog, figures, report) {
  FindWhatConcernsAll(catalog);
  for (const File& file : report_.files()) {
    if (file.events_without_ids() > 0) {
      missing_ids_ = Share(1, "Process ", LabelOf(report_, file.process()),
                           " has too many writer ids or readers' names to tell "
                           "them apart. Keep counters out of both.");
    }
  }
  for (const ChannelFigures* channel : figures.ChannelsByName()) {
    FindUnnotedDrops(*channel);
    channels_by_name_[channel->name()] = channel;
  }
  if (!scope_.window) {
    FindMisplacedProcesses();
    FindUnwitnessedEnds();
  }
}

void UnseenFinder::FindWhatConcernsAll(const Catalog& catalog) {
  std::vector<int> hardly_seen;
  for (int process = 0; process < report_.processes_size(); ++process) {
    if (scope_.pairing.events.Of(process).events < Activity::kRhythm) {
      hardly_seen.push_back(process);
    }
  }
  concerning_all_ = Explain(scope_.UnseenOf(hardly_seen));
  for (const SkippedFile& file : catalog.skipped()) {
    if (file.is_unknown) {
      concerning_all_ = Share(
          1, "A file was skipped, and nothing tells what it held: ", file.text,
          ". Mend it, or move it out of the way.");
      return;
    }
  }
}

void UnseenFinder::FindUnnotedDrops(const ChannelFigures& channel) {
  const SendFigures& sends = channel.sends();
  for (const int process : sends.processes()) {
    if (sends.seq_gaps().skipped() > 0 &&
        !scope_.coverage().LifeOf(process).HasMeta()) {
      Unseen& known = unnoted_drops_by_process_[process];
      known = Largest(
          {known,
           Share(Ratio(sends.seq_gaps().skipped(), sends.cadence().count()),
                 "Process ", report_.processes(process).label(),
                 " dropped events, as gaps in the seq of ", channel.name(),
                 " show. Record with a larger buffer.")});
    }
  }
}

// An early end, and which recording a process belongs to, show only against the
// times of the other processes.
void UnseenFinder::FindMisplacedProcesses() {
  const Coverage& coverage = scope_.coverage();
  std::vector<int> all(coverage.process_count());
  absl::c_iota(all, 0);
  const Unseen unlisted_steps =
      Explain(scope_.UnseenOf(all, [](int, const fact::BlindSpan& blind) {
        return blind.cause == fact::BlindSpan::kUnlistedSteps;
      }));
  int64_t longest_ns = 0;
  std::map<int, int> runs_by_program;
  std::map<int, int> processes_by_recording;
  for (const int process : all) {
    const Life& life = coverage.LifeOf(process);
    longest_ns = std::max(longest_ns, life.span.length_ns());
    ++runs_by_program[life.program];
    ++processes_by_recording[life.recording];
  }
  const bool has_orderly_end = absl::c_any_of(
      coverage.recordings(), std::mem_fn(&TracedRecording::ends_in_order));
  for (const int process : all) {
    const Life& life = coverage.LifeOf(process);
    const std::string who = "Process " + report_.processes(process).label();
    const bool is_adrift = clocks_.has_distant_clock() &&
                           (runs_by_program[life.program] > 1 ||
                            longest_ns - life.span.length_ns() >
                                coverage.RecordingOf(process).moment_ns);
    const bool died_alone = life.HasDied() && has_orderly_end &&
                            processes_by_recording[life.recording] == 1 &&
                            !life.span.Within(scope_.range).empty();
    misplaced_by_process_[process] = Largest(
        {unlisted_steps,
         Share(is_adrift ? 1 : 0, who,
               " did not live throughout, and the clocks disagree on when it "
               "did. Synchronise them."),
         Share(died_alone ? 1 : 0, who,
               " died while no other was traced, so nothing shows how early "
               "that was. Find out why, and record again.")});
  }
}

// If all but one of a recording's last processes lack the end of their trace,
// that one may have ended before them.
void UnseenFinder::FindUnwitnessedEnds() {
  const Coverage& coverage = scope_.coverage();
  std::map<int, Unseen> missing_end_by_recording;
  std::map<int, std::vector<int>> last_by_recording;
  for (int process = 0; process < coverage.process_count(); ++process) {
    const Life& life = coverage.LifeOf(process);
    const auto is_after_end = [&](int, const fact::BlindSpan& blind) {
      return !life.HasDied() && blind.span.end_ns > life.span.end_ns;
    };
    if (const UnseenTime end = scope_.UnseenOf({process}, is_after_end);
        end.share > 0) {
      missing_end_by_recording[life.recording] = Explain(end);
    } else if (!life.ends_before_recording) {
      last_by_recording[life.recording].push_back(process);
    }
  }
  for (const auto& [recording, missing_end] : missing_end_by_recording) {
    if (const std::vector<int>& last = last_by_recording[recording];
        last.size() == 1) {
      unwitnessed_by_process_[last.front()] = missing_end;
    }
  }
}

Unseen UnseenFinder::Explain(const UnseenTime& time) const {
  return time.share == 0
             ? Unseen()
             : Share(time.share,
                     Describe(report_, BlindSpanOf(report_, time.process,
                                                   time.longest)));
}

Unseen UnseenFinder::BesidesBlindSpans(
    const std::vector<int>& processes) const {
  return Largest(
      {concerning_all_, LargestOf(unnoted_drops_by_process_, processes)});
}

Unseen UnseenFinder::OfReceipts(const ChannelFigures& figures,
                                const Channel& channel) const {
  // Stock Cyber RT records no send for a service's messages, so none is
  // missing.
  if (figures.sends().empty() && ServiceChannel::Parse(channel.name())) {
    return {};
  }
  int64_t unexplained = 0;
  Unseen of_reader;
  for (const ReaderFigures& reader : figures.readers()) {
    unexplained += reader.counts.unexplained;
    // With a clock that is far off, all its receipts may lie outside the range.
    if (reader.IsNeverPaired() && !figures.sends().empty()) {
      of_reader = Share(
          1.0 / static_cast<double>(figures.readers().size()),
          "No receipt of process ", report_.processes(reader.process).label(),
          " has a send within the horizon. Check that the clocks agree and "
          "that each writer is traced, or raise --horizon.");
    }
  }
  unexplained = std::max(unexplained, channel.late());
  return Largest(
      {of_reader,
       Share(Ratio(unexplained,
                   std::max<int64_t>(channel.received() - unexplained, 0)),
             Counted(unexplained, "receipt"),
             " had no send within the horizon. Add the writer's trace, or "
             "raise --horizon.")});
}

Unseen UnseenFinder::OfClocks(const ChannelFigures& figures,
                              const Channel& channel) const {
  Unseen unseen =
      Share(channel.negative_latencies() > 0 ? 1 : 0,
            "A reader's clock is behind the writer's. Synchronise the clocks.");
  for (const ReaderFigures& reader : figures.readers()) {
    for (const int writer : figures.sends().processes()) {
      const ClockPair* clocks =
          reader.process < 0 ? nullptr : clocks_.PairOf(writer, reader.process);
      if (clocks != nullptr &&
          (clocks->state() != ClockPair::UNCHECKED ||
           !clocks_.Between({writer}, {reader.process}).uncertainty_ns)) {
        unseen = Share(1, Describe(report_, *clocks));
      }
    }
  }
  unseen.set_distorts(unseen.share() > 0);
  return unseen;
}

// The sends of several machines make one rate only if their clocks agree. A
// step on one of them shows that they did not, either before it or after. And a
// receipt that seems to precede its send is taken for a repeat.
Unseen UnseenFinder::OfWritersClocks(const std::vector<int>& writers,
                                     int64_t repeats) const {
  const bool spans_machines = absl::c_any_of(writers, [&](int writer) {
    return scope_.coverage().LifeOf(writer).machine !=
           scope_.coverage().LifeOf(writers.front()).machine;
  });
  const bool may_disagree = clocks_.has_distant_clock() ||
                            clocks_.HasDisagreement() || repeats > 0 ||
                            !report_.clock_steps().empty() ||
                            !clocks_.Between(writers, writers).uncertainty_ns;
  return Share(spans_machines && may_disagree ? 1 : 0,
               "Its writers may read clocks that disagree. Synchronise them, "
               "and give --clock-offset=0.");
}

void UnseenFinder::FillUncertainty(const ChannelFigures& figures,
                                   Channel* channel) const {
  const std::vector<int>& writers = figures.sends().processes();
  channel->set_period_uncertainty_ns(
      clocks_.Between(writers, writers, &figures.sends())
          .uncertainty_ns.value_or(0));
  bool has_only_spread = false;
  for (const int process : ReadersOf(figures)) {
    const ClockRelation relation =
        clocks_.Between(writers, {process}, &figures.sends());
    channel->set_latency_uncertainty_ns(
        std::max(channel->latency_uncertainty_ns(),
                 relation.uncertainty_ns.value_or(0)));
    for (Reader& reader : *channel->mutable_readers()) {
      if (relation.tie == ClockTie::kLinedUp &&
          reader.path() == report_.processes(process).path()) {
        reader.mutable_latency_spread()->Swap(reader.mutable_latency());
        reader.mutable_worst()->Clear();
        has_only_spread = true;
      }
    }
  }
  if (has_only_spread) {
    KeepOnlySpread(channel);
  }
}

// A chain's time runs from a stamp at its first end to one at its last. The
// errors of the clocks in between cancel.
Unseen UnseenFinder::FillUncertainty(const ChainFigures& figures,
                                     Chain* chain) const {
  // If --name hides a channel, any process may be at that end.
  std::vector<int> starts(report_.processes_size());
  absl::c_iota(starts, 0);
  std::vector<int> ends = starts;
  const SendFigures* sends = nullptr;
  if (const auto first = channels_by_name_.find(figures.channels.front());
      first != channels_by_name_.end()) {
    sends = &first->second->sends();
    starts = sends->processes();
  }
  if (const auto last = channels_by_name_.find(figures.channels.back());
      last != channels_by_name_.end()) {
    ends = ReadersOf(*last->second);
    if (ends.empty()) {
      ends = last->second->sends().processes();
    }
  }
  const ClockRelation relation = clocks_.Between(starts, ends, sends);
  chain->set_latency_uncertainty_ns(relation.uncertainty_ns.value_or(0));
  if (relation.tie == ClockTie::kLinedUp) {
    chain->set_exact(false);
    chain->set_lower_bound(report_.clock_pairs_size() == 1 &&
                           (!chain->estimated() || figures.IsLowerBound()));
  }
  Unseen unseen =
      Share(relation.uncertainty_ns ? 0 : 1,
            "Nothing bounds the offset between the clocks at its two "
            "ends. Give --clock-offset.");
  unseen.set_distorts(unseen.share() > 0);
  return unseen;
}

void UnseenFinder::Fill(const ChannelFigures& figures, Channel* channel) const {
  std::vector<int> writers = figures.sends().processes();
  Unseen skipped = SkippedSeqs(channel->unrecorded_sends(), channel->sent());
  if (const ReaderFigures* reader = figures.StandInForWriter()) {
    writers = {reader->process};
    skipped = SkippedSeqs(reader->seq_gaps.skipped(), reader->cadence.count());
  }
  std::vector<int> all = writers;
  std::map<int, int64_t> first_arrival_by_reader;
  for (const ReaderFigures& reader : figures.readers()) {
    if (reader.process >= 0 &&
        !absl::c_linear_search(writers, reader.process)) {
      all.push_back(reader.process);
      first_arrival_by_reader[reader.process] = reader.first_arrival_ns;
    }
  }
  // From a reader's first message to its end, a blind span that was known while
  // pairing hides only messages that are counted as maybe lost.
  const auto may_hide_loss = [&](int process, const fact::BlindSpan& blind) {
    const auto reader = first_arrival_by_reader.find(process);
    return reader == first_arrival_by_reader.end() || !blind.IsUnrecorded() ||
           blind.span.begin_ns < reader->second ||
           blind.span.end_ns > scope_.coverage().LifeOf(process).span.end_ns;
  };
  const Unseen receipts = OfReceipts(figures, *channel);
  const Unseen clocks = OfClocks(figures, *channel);
  const Unseen ambiguous =
      AmbiguousPairs(*channel, figures.counts().repeated_receipts);
  const Unseen others = BesidesBlindSpans(all);

  // Against a clock that is far off, a process may only seem to end early.
  const bool end_may_be_false =
      absl::c_any_of(report_.clock_pairs(),
                     std::mem_fn(&ClockPair::far_apart)) &&
      absl::c_any_of(all, [&](int process) {
        return report_.processes(process).has_early_end();
      });
  Unseen false_end = Share(end_may_be_false ? 1 : 0,
                           "One of its processes seems to end early, but the "
                           "clocks disagree. Synchronise them.");
  false_end.set_distorts(end_may_be_false);

  const Unseen rate = Largest(
      {Explain(scope_.UnseenOf(writers)), skipped, BesidesBlindSpans(writers),
       LargestOf(misplaced_by_process_, writers),
       LargestOf(unwitnessed_by_process_, writers),
       OfWritersClocks(
           writers, channel->duplicates() + figures.counts().repeated_receipts),
       false_end});
  const Unseen latency = Largest({Explain(scope_.UnseenOf(all)), skipped,
                                  receipts, others, ambiguous, clocks});
  Unseen loss = Largest(
      {Explain(scope_.UnseenOf(all, may_hide_loss)), skipped, receipts, others,
       channel->duplicates() > 0 ? ambiguous : Unseen(), false_end});
  if (clocks.distorts() && clocks_.HasDisagreement() && receipts.share() > 0) {
    loss.set_reason(clocks.reason());
  }
  if (rate.share() > 0) {
    *channel->mutable_rate_unseen() = rate;
  }
  if (latency.share() > 0) {
    *channel->mutable_latency_unseen() = latency;
  }
  if (loss.share() > 0) {
    *channel->mutable_loss_unseen() = loss;
  }
  FillUncertainty(figures, channel);
}

void UnseenFinder::Fill(const TaskGroup& group, Task* task) const {
  std::vector<int> processes;
  Unseen stopped;
  for (const auto& [process, busy] : group.busy_by_process) {
    processes.push_back(process);
    const Process& source = report_.processes(process);
    if (source.has_early_end() && source.ending() == Process::UNKNOWN) {
      stopped = Share(
          Ratio(source.early_end().length_ns(),
                source.end_ns() - source.begin_ns()),
          DescribeEarlyEnd(report_, source),
          " It may have died with events unwritten; find out why it stopped.");
    }
  }
  const int64_t missing = group.counts.missing_swaps;
  const Unseen unseen = Largest(
      {Explain(scope_.UnseenOf(processes)),
       Share(Ratio(missing, group.counts.runs), Counted(missing, "run"),
             " lacked a start or an end, so events were dropped. Record with a "
             "larger buffer."),
       stopped, BesidesBlindSpans(processes),
       LargestOf(misplaced_by_process_, processes)});
  if (unseen.share() > 0) {
    *task->mutable_unseen() = unseen;
  }
}

void UnseenFinder::Fill(const ConsumerFigures::Named& figures,
                        Consumer* consumer) const {
  const ConsumerCounts& counts = figures.counts;
  const int64_t undispatched = counts.callbacks - counts.queue_time.count();
  const Unseen unseen = Largest(
      {Explain(scope_.UnseenOf(figures.processes)),
       Share(Ratio(undispatched, counts.queue_time.count()),
             Counted(undispatched, "callback"),
             " had no DISPATCH in the trace, so skips before them may be "
             "missing. Record each message's arrival with TraceDispatch()."),
       Share(
           Ratio(counts.maybe_skipped, counts.callbacks + counts.skipped),
           Counted(counts.maybe_skipped, "more message"),
           " may be skipped. Record with CYBER_PERF=full and a larger buffer."),
       missing_ids_, BesidesBlindSpans(figures.processes)});
  if (unseen.share() > 0) {
    *consumer->mutable_unseen() = unseen;
  }
}

void UnseenFinder::Fill(const ChainFigures& figures, Chain* chain) const {
  Unseen unseen =
      figures.hops.back().outputs_by_rule.count(fact::LinkRule::kRecorded) > 0
          ? missing_ids_
          : Unseen();
  for (size_t i = 1; i < figures.hops.size(); ++i) {
    const HopFigures& hop = figures.hops[i];
    for (const auto& [reason, outputs] : hop.untraced_by_reason) {
      if (reason != fact::UntracedSend::kOtherCauses) {
        unseen =
            Largest({unseen, Share(Ratio(outputs, hop.latency.count()),
                                   Counted(outputs, "message"), " on ",
                                   figures.channels[i], Describe(reason))});
      }
    }
  }
  unseen = Largest(
      {unseen,
       Share(Ratio(figures.close_calls,
                   figures.latency.count() - figures.close_calls),
             "Writers without ids use the same seqs, so some inputs may be "
             "taken for another's. Record them with CYBER_PERF=full."),
       FillUncertainty(figures, chain)});
  if (unseen.share() > 0) {
    *chain->mutable_unseen() = unseen;
  }
}

}  // namespace apollo::cyber::perf
