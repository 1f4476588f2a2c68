#include "cyber/tools/cyber_perf/report/findings.h"
#include "cyber/tools/cyber_perf/report/cause_phrases.h"
#include "cyber/tools/cyber_perf/report/ranking.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/base/time_span.h"

namespace apollo::cyber::perf {

namespace {

// A worst case stands out if it is this many times the median, and this much
// above it.
constexpr int64_t kSpikeFactor = 3;
constexpr int64_t kSpikeNs = 1'000'000;

constexpr double kBusyUtilization = 0.8;

using MaybeCandidate = std::optional<Candidate>;
using Tasks = std::vector<TaskRow>;

// Returns the element with the highest score above zero, or null.
template <typename Elements, typename Score>
const typename Elements::value_type* Highest(const Elements& elements,
                                             Score score) {
  const typename Elements::value_type* best = nullptr;
  for (const auto& element : elements) {
    if (score(element) > (best == nullptr ? 0 : score(*best))) {
      best = &element;
    }
  }
  return best;
}

template <typename Score>
const TaskRow* HighestTask(const Tasks& tasks, Score score) {
  return Highest(tasks, [&](const TaskRow& row) { return score(*row.task); });
}

// Returns how far the worst case lies above the usual, or 0 if not notably.
int64_t Spike(int64_t usual_ns, int64_t worst_ns) {
  const bool stands_out =
      worst_ns / kSpikeFactor >= usual_ns && worst_ns - usual_ns >= kSpikeNs;
  return stands_out ? worst_ns - usual_ns : 0;
}

int64_t Spike(const Distribution& distribution) {
  return Spike(distribution.p50_ns(), distribution.max_ns());
}

std::string Percent(double fraction) {
  return fraction < 0.01 ? "under 1%"
                         : absl::StrCat(std::lround(fraction * 100), "%");
}

Topic TopicOf(const Channel& channel) {
  return {Explanation::CHANNEL, channel.name(), channel.worst().at_ns()};
}

Topic TopicOf(const Task& task, int64_t at_ns) {
  return {Explanation::TASK, task.name(), at_ns};
}

MaybeCandidate NoEvents(const Report& report) {
  if (report.events() > 0) {
    return std::nullopt;
  }
  const bool has_any =
      Highest(report.files(), [](const File& file) {
        return file.events() - file.bad_lines() - file.unknown_events();
      }) != nullptr;
  return Candidate{Finding::PROBLEM, 0, "",
                   has_any ? "No event lies in the time range."
                           : "The trace has no events."};
}

// Problems are ranked in this order, the last first.
enum Rank {
  kIncomplete,
  kStarved,
  kUnanswered,
  kLate,
  kSkips,
  kLoss,
  kClocksSkewed,
  kStopped,
  kIncident,
  kEarlyEnd,
  // With clocks this far apart, an early end may only seem so.
  kClocksApart,
};

MaybeCandidate Clocks(const Report& report) {
  const ClockPair* clocks = Highest(
      report.clock_pairs(),
      [](const ClockPair& c) { return c.state() + (c.far_apart() ? 2 : 0); });
  if (clocks == nullptr) {
    return std::nullopt;
  }
  const Rank rank = clocks->far_apart() ? kClocksApart : kClocksSkewed;
  return Candidate{Finding::PROBLEM, static_cast<double>(rank), "",
                   Describe(report, *clocks)};
}

MaybeCandidate EarlyEnd(const Report& report) {
  // A death comes before an exit, and the earliest before those that it caused.
  std::vector<const Process*> ended;
  for (const Process& process : report.processes()) {
    if (process.has_early_end()) {
      ended.push_back(&process);
    }
  }
  if (ended.empty()) {
    return std::nullopt;
  }
  const Process& first = **absl::c_min_element(ended, [](auto* a, auto* b) {
    return std::pair(a->ending() == Process::EXITED, a->end_ns()) <
           std::pair(b->ending() == Process::EXITED, b->end_ns());
  });
  return Candidate{
      Finding::PROBLEM,
      kEarlyEnd,
      first.label(),
      absl::StrCat(DescribeEarlyEnd(report, first),
                   ended.size() > 1 ? absl::StrCat(" In all, ", ended.size(),
                                                   " processes ended early.")
                                    : ""),
      std::nullopt,
      first.ending() == Process::EXITED
          ? std::nullopt
          : std::optional(CauseOfEarlyEnd(report, first))};
}

MaybeCandidate Stopped(const Report& report) {
  const Process* process = Highest(report.processes(), [](const Process& p) {
    return p.longest_stop().length_ns();
  });
  if (process == nullptr) {
    return std::nullopt;
  }
  const Cause cause = CauseOfStop(report, *process);
  return Candidate{Finding::PROBLEM, kStopped,     process->label(),
                   cause.text(),     std::nullopt, cause};
}

MaybeCandidate Starved(const Tasks& tasks) {
  const TaskRow* row = HighestTask(
      tasks, [](const Task& t) { return t.starved() ? t.wait().count() : 0; });
  if (row == nullptr) {
    return std::nullopt;
  }
  const auto& [title, task] = *row;
  return Candidate{
      Finding::PROBLEM, kStarved, title,
      absl::StrCat(
          "Task ", title, " was woken ", Counted(task->wait().count(), "time"),
          task->callbacks() > 0 ? " and stopped running callbacks after " +
                                      FormatCount(task->callbacks())
                                : " and never ran a callback",
          ". If it fuses several channels, one of them may lack messages.")};
}

MaybeCandidate Late(const Report& report) {
  const Channel* channel =
      Highest(report.channels(), [](const Channel& c) { return c.late(); });
  if (channel == nullptr) {
    return std::nullopt;
  }
  return Candidate{
      Finding::PROBLEM, kLate, channel->name(),
      absl::StrCat(channel->name(),
                   " seems to have taken longer than the horizon for ",
                   Counted(channel->late(), "message"),
                   ". Its latency shows only the others; raise --horizon to "
                   "time them all.")};
}

MaybeCandidate Loss(const Report& report) {
  const Channel* channel =
      Highest(report.channels(), [](const Channel& c) { return c.lost(); });
  if (channel == nullptr) {
    return std::nullopt;
  }
  const Reader& reader =
      *Highest(channel->readers(), [](const Reader& r) { return r.lost(); });
  const int64_t others =
      absl::c_count_if(report.channels(),
                       [](const Channel& c) { return c.lost() > 0; }) -
      1;
  const double fraction =
      static_cast<double>(reader.lost()) /
      static_cast<double>(reader.lost() + reader.received());
  return Candidate{
      Finding::PROBLEM, kLoss, channel->name(),
      absl::StrCat(channel->name(), " lost ", Counted(reader.lost(), "message"),
                   " (", Percent(fraction), ") on the way to process ",
                   LabelOf(report, reader.path()), ".",
                   others > 0
                       ? absl::StrCat(" ", Counted(others, "other channel"),
                                      " lost messages too.")
                       : "")};
}

MaybeCandidate Skips(const Report& report) {
  const Channel* channel =
      Highest(report.channels(), [](const Channel& c) { return c.skipped(); });
  if (channel == nullptr) {
    return std::nullopt;
  }
  const Consumer& consumer = *Highest(
      channel->consumers(), [](const Consumer& c) { return c.skipped(); });
  const int64_t offered = consumer.skipped() + consumer.callbacks();
  std::string text = absl::StrCat(
      "Reader ", consumer.name(), " skipped ", FormatCount(consumer.skipped()),
      " of ", Counted(offered, "message"), " (",
      Percent(static_cast<double>(consumer.skipped()) /
              static_cast<double>(offered)),
      ") on ", channel->name(), ".");
  if (const Distribution& period = channel->period();
      period.count() > 0 &&
      consumer.callback_time().mean_ns() > period.mean_ns()) {
    absl::StrAppend(&text, " Its callback takes ",
                    FormatDuration(consumer.callback_time().mean_ns()),
                    " on average, and a message comes every ",
                    FormatDuration(period.mean_ns()), ".");
  }
  int64_t others = -1;
  for (const Channel& each : report.channels()) {
    others += absl::c_count_if(
        each.consumers(), [](const Consumer& c) { return c.skipped() > 0; });
  }
  if (others > 0) {
    absl::StrAppend(&text, " ", Counted(others, "other reader"),
                    " skipped messages too.");
  }
  return Candidate{Finding::PROBLEM, kSkips, channel->name(), text,
                   Topic{Explanation::READER, consumer.name(), std::nullopt,
                         channel->period().p50_ns()}};
}

MaybeCandidate Unanswered(const Report& report) {
  const Service* service = Highest(
      report.services(), [](const Service& s) { return s.unanswered(); });
  if (service == nullptr) {
    return std::nullopt;
  }
  return Candidate{Finding::PROBLEM, kUnanswered, service->name(),
                   absl::StrCat("Service ", service->name(), " left ",
                                FormatCount(service->unanswered()), " of ",
                                Counted(service->calls(), "call"),
                                " without a response within the horizon.")};
}

MaybeCandidate Incomplete(const Report& report) {
  int64_t dropped = 0;
  int64_t unrecorded = 0;
  bool may_be_more = false;
  for (const File& file : report.files()) {
    dropped = SaturatingAdd(dropped, file.dropped());
    may_be_more |= file.end_missing();
  }
  for (const Channel& channel : report.channels()) {
    unrecorded = SaturatingAdd(unrecorded, channel.unrecorded_sends());
  }
  // Deaths have a finding of their own.
  const BlindSpan* blind = Highest(report.blind_spans(), [](const auto& span) {
    return span.cause() == BlindSpan::DEATH
               ? 0
               : span.end_ns() - span.begin_ns() + 1;
  });
  if (blind != nullptr && blind->cause() != BlindSpan::DROPPED) {
    return Candidate{Finding::PROBLEM, kIncomplete, "",
                     "The trace is incomplete. " + Describe(report, *blind)};
  }
  dropped = blind != nullptr ? dropped : 0;
  if (dropped == 0 && unrecorded == 0) {
    return std::nullopt;
  }
  return Candidate{
      Finding::PROBLEM, kIncomplete, "",
      absl::StrCat("The trace is incomplete: ",
                   dropped > 0 ? absl::StrCat("the recorder dropped ",
                                              may_be_more ? "at least " : "",
                                              Counted(dropped, "event"))
                               : absl::StrCat("it lacks at least ",
                                              Counted(unrecorded, "send")),
                   ". That is no sign of lost messages.")};
}

MaybeCandidate LongestStall(const std::vector<StallNote>& stalls) {
  const auto stall = absl::c_find_if(
      stalls, [](const StallNote& note) { return !note.is_of_early_end; });
  if (stall == stalls.end()) {
    return std::nullopt;
  }
  return Candidate{Finding::CONCERN, static_cast<double>(stall->length_ns),
                   stall->subject, stall->text};
}

MaybeCandidate Incident(const Report& report) {
  if (report.marks().empty()) {
    return std::nullopt;
  }
  const Mark& mark = report.marks(0);
  return Candidate{
      Finding::PROBLEM, kIncident, "",
      absl::StrCat(
          "Process ", LabelOf(report, mark.path()), " marked an incident at ",
          RelativeTime(report, mark.at_ns()), ": \"", mark.reason(), "\".",
          report.marks_size() > 1
              ? absl::StrCat(" The trace has ",
                             Counted(report.marks_size(), "mark"), ".")
              : "")};
}

MaybeCandidate SlowestChain(const Report& report) {
  // Of the main paths, the longest is the one whose hops a report shows.
  const Chain* chain = Highest(report.chains(), [](const Chain& c) {
    return c.requested().empty() ? std::min<int64_t>(c.latency().count(), 1)
                                 : c.latency().max_ns();
  });
  if (chain == nullptr) {
    return std::nullopt;
  }
  std::string text = absl::StrCat(
      "From ", chain->channels(0), " to ", *chain->channels().rbegin(),
      " takes ",
      chain->lower_bound() ? "at least "
      : chain->estimated() ? "an estimated "
                           : "",
      FormatDuration(chain->latency().p50_ns()), " as a rule, and ",
      FormatDuration(chain->latency().max_ns()), " at worst (",
      SeqAndTime(report, chain->worst()), ").");
  std::string hint;
  if (const Hop* unsure = Highest(
          chain->hops(), [](const Hop& h) { return h.estimated() ? 1 : 0; })) {
    text += absl::StrCat(
        " This is an estimate: the trace cannot tie each "
        "message on ",
        unsure->to(), " to its input.");
  } else if (const Hop* hop = Highest(chain->hops(),
                                      [](const Hop& h) { return h.share(); })) {
    hint = absl::StrCat("The hop to ", hop->to(), " has ",
                        Percent(hop->share()), " of the time.");
  }
  // Whoever asks for a chain wants to read of it first.
  return Candidate{
      Finding::CONCERN,
      INFINITY,
      chain->name(),
      text,
      Topic{Explanation::CHAIN, FullNameOf(*chain), chain->worst().at_ns()},
      std::nullopt,
      hint};
}

const Channel* SlowestByP99(const Report& report) {
  return Highest(report.channels(),
                 [](const Channel& c) { return c.latency().p99_ns(); });
}

// One message in thousands leaves no mark on a p99.
MaybeCandidate LargestSpike(const Report& report) {
  const Channel* channel = Highest(
      report.channels(), [](const Channel& c) { return Spike(c.latency()); });
  const Channel* slowest = SlowestByP99(report);
  if (channel == nullptr || channel == slowest) {
    return std::nullopt;
  }
  const Distribution& latency = channel->latency();
  return Candidate{
      Finding::CONCERN, static_cast<double>(latency.max_ns()), channel->name(),
      absl::StrCat(channel->name(), " has a spike: it takes ",
                   FormatDuration(latency.p50_ns()), " as a rule, but took ",
                   FormatDuration(latency.max_ns()), " (",
                   SeqAndTime(report, channel->worst()), ")."),
      TopicOf(*channel)};
}

MaybeCandidate SlowestChannel(const Report& report) {
  const Channel* channel = SlowestByP99(report);
  if (channel == nullptr) {
    return std::nullopt;
  }
  const Distribution& latency = channel->latency();
  std::string text =
      absl::StrCat("The slowest channel is ", channel->name(), ": ",
                   FormatDuration(latency.p50_ns()), " as a rule, and ",
                   FormatDuration(latency.max_ns()), " at worst (",
                   SeqAndTime(report, channel->worst()), ").");
  const Stage* stage = Highest(channel->stages(), [](const Stage& s) {
    return static_cast<double>(s.latency().mean_ns()) *
           static_cast<double>(s.latency().count());
  });
  if (stage != nullptr) {
    text += absl::StrCat(" Its longest stage is ", stage->from(), " to ",
                         stage->to(), ".");
  }
  return Candidate{Spike(latency) > 0 ? Finding::CONCERN : Finding::NOTE,
                   static_cast<double>(latency.max_ns()), channel->name(), text,
                   TopicOf(*channel)};
}

MaybeCandidate LongestGap(const Report& report) {
  const Channel* channel = Highest(report.channels(), [](const Channel& c) {
    if (c.gaps().empty() || !KeepsARate(c) ||
        c.gaps(0).at_ns() == c.silence().at_ns()) {
      return int64_t{0};
    }
    const int64_t excess_ns = c.gaps(0).length_ns() - c.period().p50_ns();
    return excess_ns >= kSpikeNs ? excess_ns : 0;
  });
  if (channel == nullptr) {
    return std::nullopt;
  }
  const Gap& gap = channel->gaps(0);
  return Candidate{
      Finding::CONCERN,
      static_cast<double>(gap.length_ns() - channel->period().p50_ns()),
      channel->name(),
      absl::StrCat(
          channel->name(), " has ", Counted(channel->gap_count(), "gap"),
          " in its period of ", FormatDuration(channel->period().p50_ns()),
          ", of up to ", FormatDuration(gap.length_ns()), " (after seq ",
          gap.after_seq(), " at ", RelativeTime(report, gap.at_ns()), ").")};
}

MaybeCandidate SlowRun(const Report& report, const Tasks& tasks) {
  // Half of a reader's runs only find its queue empty, so its median run says
  // little; that of its activations does.
  const auto usual_ns = [](const Task& t) {
    return std::max(t.activation_run_time().p50_ns(), t.run_time().p50_ns());
  };
  const auto spike = [&](const Task& t) {
    return Spike(usual_ns(t), t.run_time().max_ns());
  };
  const TaskRow* row = HighestTask(tasks, spike);
  if (row == nullptr) {
    return std::nullopt;
  }
  const auto& [title, task] = *row;
  return Candidate{
      Finding::CONCERN, static_cast<double>(task->run_time().max_ns()), title,
      absl::StrCat("Task ", title, " is slow now and then: it runs for ",
                   FormatDuration(usual_ns(*task)), " as a rule, but ran for ",
                   FormatDuration(task->run_time().max_ns()), " at ",
                   RelativeTime(report, task->worst_run().at_ns()), "."),
      TopicOf(*task,
              task->worst_run().at_ns() + task->worst_run().value_ns() / 2)};
}

MaybeCandidate LongWait(const Report& report, const Tasks& tasks) {
  const TaskRow* row =
      HighestTask(tasks, [](const Task& t) { return t.wait().max_ns(); });
  if (row == nullptr || row->task->wait().max_ns() < kSpikeNs) {
    return std::nullopt;
  }
  const auto& [title, task] = *row;
  return Candidate{
      Finding::CONCERN, static_cast<double>(task->wait().max_ns()), title,
      absl::StrCat("Task ", title, " waits ",
                   FormatDuration(task->wait().p50_ns()),
                   " to run as a rule, and waited ",
                   FormatDuration(task->wait().max_ns()), " at ",
                   RelativeTime(report, task->worst_wait().at_ns()), "."),
      TopicOf(*task, task->worst_wait().at_ns())};
}

MaybeCandidate BusyProcessor(const Report& report) {
  const Processor* processor = Highest(
      report.processors(), [](const Processor& p) { return p.utilization(); });
  if (processor == nullptr || processor->utilization() < kBusyUtilization) {
    return std::nullopt;
  }
  return Candidate{
      Finding::CONCERN, static_cast<double>(processor->busy_ns()), "",
      absl::StrCat("Processor ", processor->id(), " of process ",
                   LabelOf(report, processor->path()), " is busy ",
                   Percent(processor->utilization()), " of the time.")};
}

MaybeCandidate BusiestTask(const Tasks& tasks) {
  const TaskRow* row = HighestTask(
      tasks, [](const Task& t) { return t.starved() ? 0 : t.load(); });
  if (row == nullptr) {
    return std::nullopt;
  }
  const auto& [title, task] = *row;
  return Candidate{Finding::NOTE, 0, title,
                   absl::StrCat("The busiest task is ", title, ", with ",
                                Percent(task->load()), " of a processor.")};
}

void AddNotes(Report* report) {
  const auto& channels = report->channels();
  const auto any_channel = [&](auto predicate) {
    return absl::c_any_of(channels, predicate);
  };
  if (any_channel([](const Channel& c) { return c.received() > 0; }) &&
      !any_channel([](const Channel& c) { return c.consumers_size() > 0; })) {
    report->add_notes(
        "Messages overwritten in a reader's own queue do not count as lost: "
        "the trace sees them arrive. To count them as skipped, it needs the "
        "callbacks that --instrument or perf_flow.h records.");
  }
  if (any_channel([](const Channel& c) {
        return c.sent() > 0 && c.readers().empty();
      })) {
    report->add_notes(
        "A channel with sends and no receipts had no reader, or none that was "
        "traced.");
  }
  if (any_channel([](const Channel& c) { return c.history() > 0; })) {
    report->add_notes(
        "History is what a writer kept for a reader that joined later. It "
        "counts as received, and has no latency.");
  }
  std::set<std::string> without_meta;
  for (const File& file : report->files()) {
    if (!file.has_meta()) {
      without_meta.insert(file.process());
    }
  }
  for (const Channel& channel : channels) {
    for (const Reader& reader : channel.readers()) {
      if (reader.lost() > 0 && without_meta.count(reader.path()) != 0) {
        report->add_notes(
            "A reader's trace has no .meta file, so it cannot tell a lost "
            "message from a receipt that its recorder dropped.");
        return;
      }
    }
  }
}

}  // namespace

void AddFindings(const std::vector<StallNote>& stalls,
                 const Explainer* explainer, Report* report) {
  const Tasks tasks = TasksApart(*report);
  std::vector<Candidate> candidates;
  for (const MaybeCandidate& candidate :
       {NoEvents(*report),       Incident(*report),
        Loss(*report),           Skips(*report),
        Unanswered(*report),     Late(*report),
        Incomplete(*report),     Clocks(*report),
        EarlyEnd(*report),       Stopped(*report),
        Starved(tasks),          LargestSpike(*report),
        LongestStall(stalls),    SlowestChain(*report),
        SlowRun(*report, tasks), SlowestChannel(*report),
        LongestGap(*report),     LongWait(*report, tasks),
        BusyProcessor(*report),  BusiestTask(tasks)}) {
    if (candidate) {
      candidates.push_back(*candidate);
    }
  }
  AddMostImportant(std::move(candidates), explainer, report);
  AddNotes(report);
}

}  // namespace apollo::cyber::perf
