#include "cyber/tools/cyber_perf/compare/check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "absl/strings/string_view.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/render/suggest.h"

namespace apollo::cyber::perf {

namespace {

using Result = Verdict::Result;

// A figure of the report, in the unit of its limit.
struct Measurement {
  std::optional<double> value;
  // Why the true figure may be past the limit even if `value` is not.
  std::string doubt = {};
  // Where to look.
  std::string clue = {};
};

Measurement MeasureTime(const Distribution& values, const Limit& limit) {
  const std::map<std::string, int64_t> statistics = {
      {"mean", values.mean_ns()}, {"p50", values.p50_ns()},
      {"p90", values.p90_ns()},   {"p99", values.p99_ns()},
      {"p999", values.p999_ns()}, {"max", values.max_ns()}};
  if (values.count() == 0) {
    return {};
  }
  return {statistics.at(limit.statistic)};
}

// Whether `unknown` more samples, of any size, could raise the statistic at
// will.
bool CouldDecide(int64_t unknown, const Distribution& values,
                 const Limit& limit) {
  const std::map<std::string, double> shares_above = {
      {"p50", 0.5}, {"p90", 0.1}, {"p99", 0.01}, {"p999", 0.001}};
  const auto share = shares_above.find(limit.statistic);
  return static_cast<double>(unknown) >
         (share == shares_above.end()
              ? 0
              : share->second * static_cast<double>(values.count()));
}

// A maximum is at least what has not ended yet.
Measurement WithStall(Measurement time, const Stall& stall, const Limit& limit,
                      const Report& report) {
  const auto length_ns = static_cast<double>(stall.length_ns());
  if (limit.statistic == "max" && length_ns > 0 &&
      length_ns > time.value.value_or(0)) {
    return {length_ns, "",
            "from " + FormatOffset(stall.at_ns() - report.origin_ns()) +
                " on, without an end"};
  }
  return time;
}

Measurement MeasureRate(const Channel& channel, const Limit& limit,
                        const Report& report) {
  if (limit.figure == "max_rate_hz" || !channel.has_silence()) {
    return {channel.rate_hz()};
  }
  const auto periods = static_cast<double>(channel.period().count());
  const double seconds =
      (periods * static_cast<double>(channel.period().mean_ns()) +
       static_cast<double>(channel.silence().length_ns())) /
      1e9;
  return {periods / seconds, "",
          "silent from " +
              FormatOffset(channel.silence().at_ns() - report.origin_ns())};
}

std::string WorstMessage(const Worst& worst, const Report& report) {
  return "worst: seq " + std::to_string(worst.seq()) + " at " +
         FormatOffset(worst.at_ns() - report.origin_ns());
}

Measurement MeasureLoss(const Channel& channel, const Limit& limit) {
  if (channel.latency().count() == 0 && channel.lost() == 0) {
    return {};
  }
  const auto in_unit = [&](int64_t lost) {
    return limit.figure == "max_lost"
               ? static_cast<double>(lost)
               : 100.0 * static_cast<double>(lost) /
                     static_cast<double>(lost + channel.received());
  };
  Measurement loss{in_unit(channel.lost())};
  if (in_unit(channel.lost() + channel.maybe_lost()) > limit.value) {
    loss.doubt = "a reader's trace is incomplete, and " +
                 Counted(channel.maybe_lost(), "more message") + " may be lost";
  }
  return loss;
}

Measurement Measure(const Channel& channel, const Limit& limit,
                    const Report& report) {
  if (limit.figure == "latency") {
    Measurement latency = MeasureTime(channel.latency(), limit);
    latency.clue = WorstMessage(channel.worst(), report);
    if (channel.negative_latencies() > 0) {
      latency.doubt = "a reader's clock is behind the writer's";
    } else if (const int64_t late =
                   std::min(channel.unpaired(), channel.maybe_lost());
               CouldDecide(late, channel.latency(), limit)) {
      latency.doubt =
          Counted(late, "message") + " may have come after the horizon";
    }
    return latency;
  }
  if (limit.figure == "period") {
    return WithStall(MeasureTime(channel.period(), limit), channel.silence(),
                     limit, report);
  }
  if (limit.figure == "min_rate_hz" || limit.figure == "max_rate_hz") {
    return MeasureRate(channel, limit, report);
  }
  return MeasureLoss(channel, limit);
}

Measurement Measure(const Task& task, const Limit& limit,
                    const Report& report) {
  if (limit.figure == "max_load_percent") {
    const int64_t span_ns =
        std::max<int64_t>(1, report.end_ns() - report.begin_ns());
    return {100 * (task.load() +
                   static_cast<double>(task.unfinished_run().length_ns()) /
                       static_cast<double>(span_ns))};
  }
  if (limit.figure == "activation_time") {
    return WithStall(WithStall(MeasureTime(task.activation_time(), limit),
                               task.unfinished_run(), limit, report),
                     task.unfinished_wait(), limit, report);
  }
  const bool wait = limit.figure == "wait";
  Measurement time = MeasureTime(wait ? task.wait() : task.run_time(), limit);
  time.clue =
      "worst at " +
      FormatOffset((wait ? task.worst_wait() : task.worst_run()).at_ns() -
                   report.origin_ns());
  return WithStall(time, wait ? task.unfinished_wait() : task.unfinished_run(),
                   limit, report);
}

Measurement Measure(const Chain& chain, const Limit& limit,
                    const Report& report) {
  Measurement latency = MeasureTime(chain.latency(), limit);
  latency.clue = WorstMessage(chain.worst(), report);
  if (CouldDecide(chain.doubtful(), chain.latency(), limit)) {
    latency.doubt = Counted(chain.doubtful(), "output") +
                    " may have taken far longer; see the report's warnings";
  }
  for (const Channel& channel : report.channels()) {
    if (channel.negative_latencies() > 0 &&
        std::count(chain.channels().begin(), chain.channels().end(),
                   channel.name()) > 0) {
      latency.doubt =
          "on " + channel.name() + " a reader's clock is behind the writer's";
    }
  }
  return latency;
}

std::string Show(const Limit& limit, double value) {
  if (!limit.statistic.empty()) {
    return FormatDuration(std::llround(std::min(value, 9e18)));
  }
  std::ostringstream text;
  text.precision(limit.figure == "max_lost" ? 15 : 4);
  text << value;
  return text.str();
}

Verdict Judge(const std::string& subject, const Limit& limit,
              const Measurement& measured) {
  const std::string head = subject + ": " + limit.figure +
                           (limit.statistic.empty() ? "" : " ") +
                           limit.statistic + " " + Show(limit, limit.value);
  if (!measured.value) {
    return {Result::kNotMeasured, head + ", but the trace has no such figure"};
  }
  const std::string found = "measured " + Show(limit, *measured.value);
  if (limit.figure == "min_rate_hz" ? *measured.value < limit.value
                                    : *measured.value > limit.value) {
    return {Result::kBroken,
            head + ", " + found +
                (measured.clue.empty() ? "" : " (" + measured.clue + ")")};
  }
  if (!measured.doubt.empty()) {
    return {Result::kBroken, head + ", " + found + ", but " + measured.doubt};
  }
  return {Result::kHeld, head + ", " + found};
}

template <typename Entries>
std::vector<std::string> NamesOf(const Entries& entries) {
  std::vector<std::string> names;
  for (const auto& entry : entries) {
    names.push_back(entry.name());
  }
  return names;
}

// The first channel of `chain` that is not in `report`, or nothing.
std::string MissingChannel(const std::vector<std::string>& chain,
                           const Report& report) {
  const std::vector<std::string> known = NamesOf(report.channels());
  for (const std::string& channel : chain) {
    if (std::find(known.begin(), known.end(), channel) == known.end()) {
      return channel;
    }
  }
  return "";
}

std::string HintForUnmatched(const Rule& rule, const Report& report) {
  if (rule.subject != Subject::kChain) {
    return DidYouMean(rule.pattern, rule.subject == Subject::kTask
                                        ? NamesOf(report.tasks())
                                        : NamesOf(report.channels()));
  }
  if (IsGlob(rule.pattern)) {
    return " A glob is matched against the chains that the report suggests.";
  }
  const std::string missing = MissingChannel(SplitChain(rule.pattern), report);
  return " There is no channel " + missing + "." +
         DidYouMean(missing, NamesOf(report.channels()));
}

template <typename Entries>
void CheckRule(const Rule& rule, const std::string& kind,
               const Entries& entries, const Report& report,
               const std::function<bool(absl::string_view)>& in_scope,
               std::vector<Verdict>* verdicts) {
  bool matched = false;
  for (const Limit& limit : rule.limits) {
    std::vector<Verdict> found;
    for (const auto& entry : entries) {
      if (NameMatches(rule.pattern, entry.name())) {
        matched = true;
        if (!in_scope || in_scope(entry.name())) {
          found.push_back(Judge(kind + " " + entry.name(), limit,
                                Measure(entry, limit, report)));
        }
      }
    }
    const bool never_measured =
        std::all_of(found.begin(), found.end(), [](const Verdict& verdict) {
          return verdict.result == Result::kNotMeasured;
        });
    for (const Verdict& verdict : found) {
      verdicts->push_back(
          {never_measured ? Result::kBroken : verdict.result, verdict.text});
    }
  }
  if (!matched) {
    verdicts->push_back(
        {Result::kBroken, kind + " " + rule.pattern +
                              ": matches nothing in the trace." +
                              HintForUnmatched(rule, report)});
  }
}

}  // namespace

std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& survey) {
  std::set<std::vector<std::string>> chains;
  for (const Rule& rule : rules) {
    if (rule.subject != Subject::kChain) {
      continue;
    }
    const std::vector<std::string> named = SplitChain(rule.pattern);
    if (!named.empty() && MissingChannel(named, survey).empty()) {
      chains.insert(named);
    }
    for (const SuggestedChain& chain : survey.suggested_chains()) {
      if (NameMatches(rule.pattern, chain.name())) {
        chains.emplace(chain.channels().begin(), chain.channels().end());
      }
    }
  }
  return {chains.begin(), chains.end()};
}

std::vector<Verdict> CheckBudget(
    const std::vector<Rule>& rules, const Report& report,
    const std::function<bool(absl::string_view)>& in_scope) {
  if (report.events() == 0) {
    return {{Result::kBroken, "the trace has no events to check"}};
  }
  std::vector<Verdict> verdicts;
  for (const Rule& rule : rules) {
    switch (rule.subject) {
      case Subject::kChannel:
        CheckRule(rule, "channel", report.channels(), report, in_scope,
                  &verdicts);
        break;
      case Subject::kTask:
        CheckRule(rule, "task", report.tasks(), report, in_scope, &verdicts);
        break;
      case Subject::kChain:
        CheckRule(rule, "chain", report.chains(), report, nullptr, &verdicts);
        break;
    }
  }
  if (verdicts.empty()) {
    return {{Result::kBroken, "--name leaves no limit to check"}};
  }
  return verdicts;
}

bool Passed(const std::vector<Verdict>& verdicts) {
  return std::none_of(
      verdicts.begin(), verdicts.end(),
      [](const Verdict& verdict) { return verdict.result == Result::kBroken; });
}

void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out) {
  const auto list = [&](Result result, const char* tag, bool shown) {
    int64_t count = 0;
    for (const Verdict& verdict : verdicts) {
      if (verdict.result == result) {
        ++count;
        out << (shown ? tag + verdict.text + "\n" : "");
      }
    }
    return count;
  };
  const int64_t broken = list(Result::kBroken, "BROKEN   ", true);
  const int64_t skipped = list(Result::kNotMeasured, "skipped  ", true);
  const int64_t held = list(Result::kHeld, "held     ", with_held);
  out << (broken > 0 ? "FAIL: " : "PASS: ") << broken << " broken, " << held
      << " held";
  if (skipped > 0) {
    out << ", " << skipped << " skipped";
  }
  out << '\n';
}

}  // namespace apollo::cyber::perf
