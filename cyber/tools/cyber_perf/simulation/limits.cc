#include "cyber/tools/cyber_perf/simulation/limits.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace apollo::cyber::perf::simulation {

namespace {

// Percentiles may be 1% off, so a limit keeps clear of the truth by this
// factor.
constexpr double kMargin = 1.031;

// Holds a limit for each kind, name, figure and direction.
using Limits =
    std::map<std::tuple<std::string, std::string, std::string, bool>, Limit>;

// Keeps whichever of `limit` and the one like it has the worse truth.
void KeepWorst(const Limit& limit, Limits& limits) {
  Limit& worst = limits
                     .try_emplace({limit.subject.kind, limit.pattern,
                                   limit.figure, limit.is_minimum},
                                  limit)
                     .first->second;
  if (!worst.Allows(limit.truth)) {
    worst = limit;
  }
}

enum class Worst { kCertain, kPossible };

bool HasLimit(const Subject& subject, const std::string& figure) {
  return (subject.kind == "channel" || subject.kind == "task" ||
          subject.kind == "chain") &&
         figure != "sent" && figure != "received" && figure != "runs";
}

// Returns limits that equal the worst figure of any recording and program.
Limits ExactLimits(absl::Span<const History> recordings, Worst worst) {
  Limits limits;
  const bool is_certain = worst == Worst::kCertain;
  const auto add = [&](const Subject& subject, const std::string& figure,
                       Range range) {
    KeepWorst({subject, figure, /*is_minimum=*/false,
               is_certain ? range.low : range.high},
              limits);
    if (figure == "rate_hz") {
      KeepWorst({subject, figure, /*is_minimum=*/true,
                 is_certain ? range.high : range.low},
                limits);
    }
  };
  for (size_t i = 0; i < recordings.size(); ++i) {
    for (const auto& [subject, facts] : TruthOf(recordings.subspan(i, 1))) {
      for (const auto& [figure, range] : facts.figures) {
        if (HasLimit(subject, figure)) {
          add(subject, figure, range);
        }
      }
    }
  }
  // A limit must also hold over all recordings, in which skips add up.
  if (recordings.size() > 1) {
    for (const auto& [subject, facts] : TruthOf(recordings)) {
      if (HasLimit(subject, "skipped") && facts.figures.count("skipped") > 0) {
        add(subject, "skipped", facts.figures.at("skipped"));
      }
    }
  }
  return limits;
}

// A glob over chains matches only those that the analyser suggests. One that
// could match a second chain might therefore rightly pass without this one.
std::string GlobFor(const Subject& subject, Random& random) {
  const std::string& name = subject.name;
  if (subject.kind == "chain" || random.Chance(30)) {
    return "?" + name.substr(1);
  }
  return name.substr(0, random.Between(0, name.size() - 1)) + "*";
}

// A chain is only an estimate without scheduler events. Unless causes are
// recorded, it is one too if another stage on a hop's channel has that hop's
// input in its process, since nothing shows whether it uses that input. And
// then nothing shows what a stage observes, what its jobs or threads do, or
// which client a service answers.
bool CanBeTied(const std::string& chain, const Plan& plan) {
  const auto has_hop = [&](const std::string& from, const Task& stage) {
    return absl::StrContains("," + chain + ",",
                             absl::StrCat(",", from, ",", stage.output, ","));
  };
  for (const Reader& stage : plan.readers) {
    const bool is_recorded =
        absl::c_all_of(plan.readers, [&](const Reader& other) {
          return other.output != stage.output || plan.RecordsCauses(other);
        });
    for (const Reader& other : plan.readers) {
      if (!is_recorded && other.program == stage.program &&
          has_hop(other.input, stage) &&
          (other.input != stage.input || stage.sender != Reader::kCallback ||
           (IsOfService(stage.input) && plan.WritersOf(stage.input) > 1))) {
        return false;
      }
    }
  }
  return !plan.is_stock &&
         absl::c_none_of(plan.timers, [&](const Timer& timer) {
           return !plan.RecordsCauses(timer) && has_hop(timer.observed, timer);
         });
}

// Whether a sound system's trace can show that the limit holds.
bool CanBeShown(const Limit& limit, const Plan& plan) {
  if (limit.subject.kind == "chain") {
    return !plan.HasUnclearSkips() && CanBeTied(limit.subject.name, plan);
  }
  if (absl::StartsWith(limit.figure, "latency")) {
    return !plan.HasUnclearSkips();
  }
  // The last activation of a reader that does not catch up has no end.
  return !absl::StartsWith(limit.figure, "activation_time") ||
         absl::c_none_of(plan.readers, [&](const Reader& reader) {
           return reader.MaySkip() &&
                  (limit.pattern == reader.name || limit.pattern == "*");
         });
}

}  // namespace

std::string Limit::Rule() const {
  std::string field = absl::StrCat(is_minimum ? "min_" : "max_", figure, ": ");
  if (const size_t dot = figure.find('.'); dot != std::string::npos) {
    field = absl::StrFormat("%s { %s: \"%.0fns\" }", figure.substr(0, dot),
                            figure.substr(dot + 1), value);
  } else if (figure == "lost" || figure == "skipped") {
    absl::StrAppend(&field, static_cast<int>(value));
  } else {
    absl::StrAppend(&field, value);
  }
  if (subject.kind == "chain" && pattern == subject.name) {
    field += " direct: true";
  }
  return absl::StrFormat("%s { name: \"%s\" %s }", subject.kind, pattern,
                         field);
}

std::string Limit::Kind() const {
  return absl::StrCat(subject.kind, is_minimum ? " min " : " ", figure,
                      pattern == subject.name ? " by name"
                      : pattern.find_first_of("*?") != std::string::npos
                          ? " by glob"
                          : " by its ends");
}

std::vector<Limit> BrokenLimits(const Scenario& scenario, const Truth& truth,
                                Random& random) {
  const Limits sound =
      ExactLimits({&scenario.without_faults, 1}, Worst::kPossible);
  std::vector<Limit> broken;
  for (auto& [key, limit] : ExactLimits(scenario.recordings, Worst::kCertain)) {
    if (limit.truth == 0) {
      continue;
    }
    limit.value =
        limit.is_minimum ? limit.truth * kMargin : limit.truth / kMargin;
    const auto usual = sound.find(key);
    limit.shows_fault =
        usual != sound.end() && limit.Allows(usual->second.truth);
    // The limit nearest to the truth is the hardest to judge, so most stay.
    if (limit.shows_fault && random.Chance(30)) {
      limit.value +=
          (usual->second.truth - limit.value) * random.Between(0, 90) / 100;
    }
    if (random.Chance(35)) {
      limit.pattern = GlobFor(limit.subject, random);
    } else if (scenario.without_faults.plan.records_flows &&
               limit.subject.kind == "chain" && random.Chance(60)) {
      limit.pattern = EndsOf(limit.subject, truth).value_or(limit.pattern);
    }
    broken.push_back(limit);
  }
  return broken;
}

std::string SoundBudget(const Scenario& scenario, const Truth& truth,
                        Random& random) {
  const Plan& plan = scenario.without_faults.plan;
  const Limits by_name = ExactLimits(scenario.recordings, Worst::kPossible);
  Limits limits = by_name;
  for (auto [key, limit] : by_name) {
    if (limit.subject.kind != "chain") {
      limit.pattern = "*";
    } else if (plan.RecordsAllCauses()) {
      limit.pattern = EndsOf(limit.subject, truth).value_or(limit.pattern);
    }
    KeepWorst(limit, limits);
  }
  std::string budget;
  for (auto& [key, limit] : limits) {
    const double margin = kMargin + random.Between(0, 20) / 1000.0;
    limit.value =
        limit.is_minimum ? limit.truth / margin : limit.truth * margin;
    if (CanBeShown(limit, plan)) {
      absl::StrAppend(&budget, limit.Rule(), "\n");
    }
  }
  return budget;
}

}  // namespace apollo::cyber::perf::simulation
