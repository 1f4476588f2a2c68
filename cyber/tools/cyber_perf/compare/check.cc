#include "cyber/tools/cyber_perf/compare/check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "cyber/tools/cyber_perf/compare/names.h"
#include "cyber/tools/cyber_perf/render/figures.h"
#include "cyber/tools/cyber_perf/render/suggest.h"
#include "cyber/tools/cyber_perf/trace/text.h"

namespace apollo {
namespace cyber {
namespace perf {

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
    }
    return latency;
  }
  if (limit.figure == "period") {
    return MeasureTime(channel.period(), limit);
  }
  if (limit.figure == "min_rate_hz" || limit.figure == "max_rate_hz") {
    return {channel.rate_hz()};
  }
  return MeasureLoss(channel, limit);
}

Measurement Measure(const Task& task, const Limit& limit,
                    const Report& report) {
  if (limit.figure == "max_load_percent") {
    return {task.load() * 100};
  }
  if (limit.figure == "activation_time") {
    return MeasureTime(task.activation_time(), limit);
  }
  const bool wait = limit.figure == "wait";
  Measurement time = MeasureTime(wait ? task.wait() : task.run_time(), limit);
  time.clue =
      "worst at " +
      FormatOffset((wait ? task.worst_wait() : task.worst_run()).at_ns() -
                   report.origin_ns());
  return time;
}

Measurement Measure(const Chain& chain, const Limit& limit,
                    const Report& report) {
  Measurement latency = MeasureTime(chain.latency(), limit);
  latency.clue = WorstMessage(chain.worst(), report);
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
               const std::function<bool(std::string_view)>& in_scope,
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
    const std::function<bool(std::string_view)>& in_scope) {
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

}  // namespace perf
}  // namespace cyber
}  // namespace apollo
