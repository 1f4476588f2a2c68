#include "cyber/tools/cyber_perf/compare/check.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"

#include "cyber/tools/cyber_perf/base/name_patterns.h"
#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/compare/limit_meter.h"

namespace apollo::cyber::perf {

namespace {

using Result = Verdict::Result;

std::string FormatValue(const Limit& limit, double value) {
  if (!limit.statistic.empty()) {
    // The longest duration, as a double, would not fit back into an integer.
    return FormatDuration(std::llround(std::min(value, 9e18)));
  }
  return absl::StrFormat("%.*g", limit.figure == "max_lost" ? 15 : 4, value);
}

Verdict Judge(const std::string& subject, const Limit& limit,
              const Measurement& measured) {
  std::string text = absl::StrCat(
      subject, ": ", limit.figure, limit.statistic.empty() ? "" : " ",
      limit.statistic, " ", FormatValue(limit, limit.value));
  if (!measured.value) {
    return {Result::kNotMeasured, text + ", but the trace has no such figure"};
  }
  absl::StrAppend(&text, ", measured ", FormatValue(limit, *measured.value));
  if (limit.figure == "min_rate_hz" ? *measured.value < limit.value
                                    : *measured.value > limit.value) {
    return {Result::kBroken,
            measured.location.empty()
                ? text
                : absl::StrCat(text, " (", measured.location, ")")};
  }
  if (!measured.uncertainty.empty()) {
    return {Result::kBroken,
            absl::StrCat(text, ", but ", measured.uncertainty)};
  }
  return {Result::kHeld, text};
}

template <typename Entries>
std::vector<std::string> NamesOf(const Entries& entries) {
  std::vector<std::string> names;
  for (const auto& entry : entries) {
    names.push_back(entry.name());
  }
  return names;
}

// Returns the first channel of `chain` that `report` lacks, or an empty string.
std::string MissingChannel(const std::vector<std::string>& chain,
                           const Report& report) {
  const std::vector<std::string> known = NamesOf(report.channels());
  for (const std::string& channel : chain) {
    if (!absl::c_linear_search(known, channel)) {
      return channel;
    }
  }
  return "";
}

std::string HintForUnmatchedChain(const Rule& rule, const Report& report) {
  if (IsGlob(rule.pattern)) {
    return " A glob is matched against the chains that the report suggests.";
  }
  const std::string missing = MissingChannel(SplitChain(rule.pattern), report);
  return absl::StrCat(" There is no channel ", missing, ".",
                      DidYouMean(missing, NamesOf(report.channels())));
}

// `entries` are the channels, tasks or chains of `report`, as the rule's kind
// says.
template <typename Entries>
void CheckRule(const Rule& rule, const Entries& entries, const Report& report,
               const std::vector<std::string>& name_globs,
               std::vector<Verdict>* verdicts) {
  bool matched = false;
  for (const Limit& limit : rule.limits) {
    std::vector<Verdict> found;
    for (const auto& entry : entries) {
      if (NameMatches(rule.pattern, entry.name())) {
        matched = true;
        if (IsSelected(name_globs, entry.name())) {
          found.push_back(Judge(absl::StrCat(rule.kind, " ", entry.name()),
                                limit,
                                LimitMeter(limit, report).Measure(entry)));
        }
      }
    }
    // A glob may skip some matches that lack the figure, but not all of them.
    const bool never_measured =
        absl::c_all_of(found, [](const Verdict& verdict) {
          return verdict.result == Result::kNotMeasured;
        });
    for (const Verdict& verdict : found) {
      verdicts->push_back(
          {never_measured ? Result::kBroken : verdict.result, verdict.text});
    }
  }
  if (!matched) {
    const std::string hint = rule.kind == "chain"
                                 ? HintForUnmatchedChain(rule, report)
                                 : DidYouMean(rule.pattern, NamesOf(entries));
    verdicts->push_back(
        {Result::kBroken,
         absl::StrCat(rule.kind, " ", rule.pattern,
                      ": matches nothing in the trace.", hint)});
  }
}

}  // namespace

std::vector<std::vector<std::string>> ChainsToCheck(
    const std::vector<Rule>& rules, const Report& report) {
  std::set<std::vector<std::string>> chains;
  for (const Rule& rule : rules) {
    if (rule.kind != "chain") {
      continue;
    }
    const std::vector<std::string> named = SplitChain(rule.pattern);
    if (!named.empty() && MissingChannel(named, report).empty()) {
      chains.insert(named);
    }
    for (const SuggestedChain& chain : report.suggested_chains()) {
      if (NameMatches(rule.pattern, chain.name())) {
        chains.emplace(chain.channels().begin(), chain.channels().end());
      }
    }
  }
  return {chains.begin(), chains.end()};
}

std::vector<Verdict> CheckBudget(const std::vector<Rule>& rules,
                                 const Report& report,
                                 const std::vector<std::string>& name_globs) {
  if (report.events() == 0) {
    return {{Result::kBroken, "the trace has no events to check"}};
  }
  std::vector<Verdict> verdicts;
  for (const Rule& rule : rules) {
    if (rule.kind == "channel") {
      CheckRule(rule, report.channels(), report, name_globs, &verdicts);
    } else if (rule.kind == "task") {
      CheckRule(rule, report.tasks(), report, name_globs, &verdicts);
    } else {
      CheckRule(rule, report.chains(), report, /*name_globs=*/{}, &verdicts);
    }
  }
  if (verdicts.empty()) {
    return {{Result::kBroken, "--name leaves no limit to check"}};
  }
  return verdicts;
}

bool Passed(const std::vector<Verdict>& verdicts) {
  return absl::c_none_of(verdicts, [](const Verdict& verdict) {
    return verdict.result == Result::kBroken;
  });
}

void PrintVerdicts(const std::vector<Verdict>& verdicts, bool with_held,
                   std::ostream& out) {
  const auto list = [&](Result result, const char* tag, bool shown) {
    int64_t count = 0;
    for (const Verdict& verdict : verdicts) {
      if (verdict.result == result) {
        ++count;
        out << (shown ? absl::StrCat(tag, verdict.text, "\n") : "");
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
