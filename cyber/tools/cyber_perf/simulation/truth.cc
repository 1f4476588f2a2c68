#include "cyber/tools/cyber_perf/simulation/truth.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace apollo::cyber::perf::simulation {

namespace {

// Each end of a Range comes from one of these two readings of a history.
enum class Reading {
  // Processes end when they really did, and only live receipts count.
  kActual,
  // A process without a closing stamp of its own ends at its last event. Every
  // receipt counts, and so does the message that would end a silence. The first
  // reaction is the first to be sent, rather than the first to arrive.
  kApparent,
};

struct Tally {
  std::map<std::string, double> Figures() {
    std::map<std::string, double> figures = counts;
    for (auto& [name, values] : times) {
      absl::c_sort(values);
      figures[name + ".mean"] = absl::c_accumulate(values, 0.0) / values.size();
      for (const auto& [statistic, permille] : {std::pair{".p50", 500},
                                                {".p90", 900},
                                                {".p99", 990},
                                                {".p999", 999},
                                                {".max", 1000}}) {
        figures[name + statistic] =
            values[(values.size() * permille + 999) / 1000 - 1];
      }
    }
    if (times.count("period") > 0) {
      figures["rate_hz"] =
          intervals * 1e9 / absl::c_accumulate(times["period"], 0.0);
    }
    if (counts.count("lost") > 0) {
      figures["lost_percent"] =
          100 * counts["lost"] / (counts["lost"] + counts["received"]);
    }
    if (life > 0) {
      figures["load_percent"] = 100.0 * busy / life;
    }
    return figures;
  }

  std::map<std::string, double> counts;
  std::map<std::string, std::vector<Nanos>> times;
  int intervals = 0;
  Nanos busy = 0;
  Nanos life = 0;
  Facts facts;
};

using Tallies = std::map<Subject, Tally>;

// Adds one recording to the tallies.
class Accountant {
 public:
  Accountant(const History& history, int recording, Reading reading,
             Tallies& tallies)
      : history_(history),
        recording_(recording),
        is_apparent_(reading == Reading::kApparent),
        tallies_(tallies),
        processes_(history.plan.processes) {
    const bool is_stock = history.plan.is_stock;
    for (size_t i = 0; i < processes_.size(); ++i) {
      Process& process = processes_[i];
      const std::vector<Event>& events = history.events[i];
      if (is_apparent_ && (is_stock || process.ending != Ending::kExit)) {
        process.life.end =
            (events.empty() ? process.life.begin : events.back().time) + 1;
        process.ending = is_stock ? Ending::kExit : process.ending;
      }
      span_ = {std::min(span_.begin,
                        events.empty() ? kForever : events.front().time),
               std::max(span_.end, process.life.end)};
    }
  }

  void Count() {
    CountSends();
    CountReceipts();
    CountCallbacks();
    CountEdges();
    CountCalls();
    CountChains();
    for (const Activity& activity : history_.activities) {
      CountRuns(activity);
    }
  }

 private:
  Tally& TallyOf(const Subject& subject, int process) {
    Tally& tally = tallies_[subject];
    tally.facts.processes.emplace(recording_, process);
    tally.facts.names.insert(subject.name);
    return tally;
  }

  void CountSends() {
    std::map<std::string, std::vector<Nanos>> sends;
    for (const Message& message : history_.messages) {
      ++TallyOf({"channel", message.channel}, message.process).counts["sent"];
      sends[message.channel].push_back(message.sent);
    }
    for (auto& [channel, times] : sends) {
      Tally& tally = tallies_[{"channel", channel}];
      absl::c_sort(times);
      tally.intervals += times.size() - 1;
      if (span_.end - times.back() > kTellingAbsence) {
        times.push_back(span_.end);
        tally.intervals += is_apparent_ ? 1 : 0;
      }
      for (size_t i = 1; i < times.size(); ++i) {
        tally.times["period"].push_back(times[i] - times[i - 1]);
      }
    }
  }

  void CountReceipts() {
    std::map<std::pair<std::string, int>, Nanos> first_receipts;
    std::set<std::pair<int, int>> delivered;
    // No two receipts of one message in one process have the same time.
    std::map<std::tuple<int, int, Nanos>, Nanos> last_stages;
    const auto last_stage = [&](const Receipt& of) -> Nanos& {
      return last_stages
          .try_emplace({of.message, of.process, of.dispatched}, of.notified)
          .first->second;
    };
    for (const Callback& callback : history_.callbacks) {
      Nanos& last = last_stage(callback.trigger);
      last = std::max(last, callback.span.begin);
    }
    for (const Receipt& receipt : history_.receipts) {
      const Message& message = history_.messages[receipt.message];
      Tally& tally = TallyOf({"channel", message.channel}, receipt.process);
      tally.counts["received"] +=
          receipt.kind == Receipt::kLive || is_apparent_ ? 1 : 0;
      if (receipt.kind == Receipt::kLive) {
        tally.times["latency"].push_back(last_stage(receipt) - message.sent);
        first_receipts.try_emplace({message.channel, receipt.process},
                                   receipt.dispatched);
        delivered.emplace(receipt.message, receipt.process);
      }
    }
    for (const auto& [reader, first_receipt] : first_receipts) {
      const auto& [channel, process] = reader;
      const Span duty = {first_receipt, EndOfDuty(process)};
      const Nanos end = processes_[process].life.end;
      const Span excused = {end - kLastSecond, end};
      double& lost = tallies_[{"channel", channel}].counts["lost"];
      for (size_t i = 0; i < history_.messages.size(); ++i) {
        const Message& message = history_.messages[i];
        if (message.channel == channel && duty.Contains(message.sent) &&
            !excused.Contains(message.sent) &&
            delivered.count({i, process}) == 0) {
          ++lost;
        }
      }
    }
  }

  // Returns the time until which a reading process should have been there.
  Nanos EndOfDuty(int index) const {
    const Process& process = processes_[index];
    const bool sends = absl::c_any_of(
        history_.messages,
        [&](const Message& message) { return message.process == index; });
    if ((process.ending == Ending::kExit && !sends) ||
        span_.end - process.life.end <= kTellingAbsence) {
      return process.life.end;
    }
    const Process& last = processes_.back();
    const bool restarts = last.program == process.program && &last != &process;
    return restarts ? last.life.begin : span_.end - kLastSecond;
  }

  void CountCallbacks() {
    std::set<std::tuple<std::string, int, int>> handled;
    for (const auto& [reader, trigger, span, passed_over, is_first] :
         history_.callbacks) {
      handled.emplace(reader, trigger.process, trigger.message);
    }
    for (const auto& [reader, trigger, span, passed_over, is_first] :
         history_.callbacks) {
      const Process& process = processes_[trigger.process];
      const std::string& channel = history_.messages[trigger.message].channel;
      Tally& tally = TallyOf({"consumer", reader}, trigger.process);
      tally.facts.names.insert(channel);
      ++tally.counts["callbacks"];
      tally.times["queue_time"].push_back(span.begin - trigger.dispatched);
      if (span.end < process.life.end) {
        tally.times["callback_time"].push_back(span.end - span.begin);
      }
      int skipped = 0;
      for (const Receipt& receipt : passed_over) {
        // Without an RT_CREATE, a reader begins with its first callback.
        const bool was_reading = !is_first || history_.plan.shows_creation;
        // A message that came twice may be passed over, and still be handled.
        const bool counts =
            is_apparent_ ||
            handled.emplace(reader, receipt.process, receipt.message).second;
        skipped += was_reading && counts ? 1 : 0;
      }
      for (const Subject& subject :
           {Subject{"consumer", reader}, Subject{"channel", channel},
            Subject{"task", reader, process.program}}) {
        TallyOf(subject, trigger.process).counts["skipped"] += skipped;
      }
    }
  }

  void CountEdges() {
    for (const Message& message : history_.messages) {
      if (!message.shows_work) {
        continue;
      }
      for (const Receipt& cause : message.causes) {
        const std::string& from = history_.messages[cause.message].channel;
        Tally& tally = TallyOf({"edge", absl::StrCat(from, ",", message.channel,
                                                     ",", message.task)},
                               message.process);
        tally.facts.names.insert({from, message.channel});
        ++tally.counts["messages"];
      }
    }
  }

  void CountCalls() {
    std::set<int> answered;
    for (const Receipt& receipt : history_.receipts) {
      const Message& response = history_.messages[receipt.message];
      absl::string_view service = response.channel;
      if (!absl::ConsumeSuffix(&service, kResponses)) {
        continue;
      }
      const int call = response.causes.front().message;
      const Message& request = history_.messages[call];
      if (request.process == receipt.process && answered.insert(call).second) {
        Tally& tally =
            TallyOf({"service", std::string(service)}, request.process);
        AddParty(request, tally.facts);
        AddParty(response, tally.facts);
        tally.times["round_trip"].push_back(receipt.dispatched - request.sent);
      }
    }
  }

  // Adds a message's task, its channel, and the processes that use the channel.
  void AddParty(const Message& message, Facts& facts) {
    const Facts& channel = tallies_[{"channel", message.channel}].facts;
    facts.processes.insert(channel.processes.begin(), channel.processes.end());
    facts.names.insert({message.channel, message.task});
  }

  void CountChains() {
    // A chain ends at the first dispatch of its last message, if there is one.
    std::map<int, Nanos> arrivals;
    for (const Receipt& receipt : history_.receipts) {
      if (receipt.kind == Receipt::kLive) {
        Nanos& arrival =
            arrivals.try_emplace(receipt.message, kForever).first->second;
        arrival = std::min(arrival, receipt.dispatched);
      }
    }
    for (size_t i = 0; i < history_.messages.size(); ++i) {
      const Message& last = history_.messages[i];
      TraceBack({&last}, last.channel,
                arrivals.try_emplace(i, last.sent).first->second);
    }
    for (const auto& [start, outputs] : reactions_) {
      const auto& [chain, first] = start;
      tallies_[{"chain", chain}].times["reaction"].push_back(
          outputs.begin()->second - first->sent);
    }
  }

  // Counts the chains that end as `way` does, which runs from the last message
  // backwards and has the channels `name`. The last message arrived at `end`.
  void TraceBack(std::vector<const Message*> way, const std::string& name,
                 Nanos end) {
    for (const Receipt& cause : way.back()->causes) {
      if (cause.kind != Receipt::kLive && !is_apparent_) {
        continue;
      }
      const Message* first =
          way.emplace_back(&history_.messages[cause.message]);
      const std::string chain = absl::StrCat(first->channel, ",", name);
      Tally& tally = TallyOf({"chain", chain}, first->process);
      tally.times["latency"].push_back(end - first->sent);
      if (history_.plan.records_flows) {
        reactions_[{chain, first}].emplace(
            is_apparent_ ? way.front()->sent : end, end);
      }
      for (const Message* step : way) {
        AddParty(*step, tally.facts);
      }
      TraceBack(way, chain, end);
      way.pop_back();
    }
  }

  void CountRuns(const Activity& activity) {
    const Process& process = processes_[activity.process];
    const Nanos end = process.life.end;
    if (activity.runs.empty() || activity.runs.front().wake_ups.empty() ||
        activity.runs.front().wake_ups.front() >= end) {
      return;
    }
    Tally& tally =
        TallyOf({"task", activity.task, process.program}, activity.process);
    tally.life += end - std::max(process.life.begin,
                                 history_.plan.is_stock ? span_.begin : 0);
    // A time that never ended counts as far as it got, if that is telling.
    const auto add = [&](const char* figure, Span span) -> Nanos {
      if (span.end >= end && end - span.begin < kTellingAbsence) {
        return 0;
      }
      return tally.times[figure].emplace_back(std::min(span.end, end) -
                                              span.begin);
    };
    Nanos activated = kForever;
    for (const Run& run : activity.runs) {
      if (!run.wake_ups.empty()) {
        add("wait", {run.wake_ups.front(), run.span.begin});
        activated = std::min(activated, run.wake_ups.front());
      }
      tally.busy += add("run_time", run.span);
      tally.counts["runs"] += run.span.end < end ? 1 : 0;
      if (run.ends_activation) {
        add("activation_time",
            {std::exchange(activated, kForever), run.span.end});
      }
    }
  }

  const History& history_;
  const int recording_;
  const bool is_apparent_;
  Tallies& tallies_;
  std::vector<Process> processes_;
  // For a chain and a message on its first channel, these are the arrivals of
  // the outputs that it led to, by the time that says which was the first.
  std::map<std::pair<std::string, const Message*>, std::map<Nanos, Nanos>>
      reactions_;
  // The recording lasts from its first event to the end of its last process.
  Span span_ = {kForever, 0};
};

Tallies Count(absl::Span<const History> recordings, Reading reading) {
  Tallies tallies;
  for (size_t i = 0; i < recordings.size(); ++i) {
    Accountant(recordings[i], i, reading, tallies).Count();
  }
  return tallies;
}

}  // namespace

std::optional<std::string> EndsOf(const Subject& chain, const Truth& truth) {
  const std::string& name = chain.name;
  const std::string ends =
      name.substr(0, name.find(',')) + name.substr(name.rfind(','));
  return truth.count({"chain", ends}) == 0 ? std::optional(ends) : std::nullopt;
}

Truth TruthOf(absl::Span<const History> recordings) {
  Truth truth;
  Tallies apparent = Count(recordings, Reading::kApparent);
  for (auto& [subject, tally] : Count(recordings, Reading::kActual)) {
    Facts& facts = truth[subject] = tally.facts;
    const std::map<std::string, double> others = apparent[subject].Figures();
    for (const auto& [figure, value] : tally.Figures()) {
      if (const auto other = others.find(figure); other != others.end()) {
        facts.figures[figure] = {std::min(value, other->second),
                                 std::max(value, other->second)};
      }
    }
  }
  return truth;
}

}  // namespace apollo::cyber::perf::simulation
