#include "cyber/tools/cyber_perf/simulation/limits.h"

#include <algorithm>
#include <map>
#include <tuple>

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

// Returns limits that equal the worst figure of any recording and program.
Limits ExactLimits(absl::Span<const History> recordings, Worst worst) {
  Limits limits;
  const bool is_certain = worst == Worst::kCertain;
  for (size_t i = 0; i < recordings.size(); ++i) {
    for (const auto& [subject, facts] : TruthOf(recordings.subspan(i, 1))) {
      for (const auto& [figure, range] : facts.figures) {
        if (figure != "sent" && figure != "received" && figure != "runs") {
          KeepWorst({subject, figure, /*is_minimum=*/false,
                     is_certain ? range.low : range.high},
                    limits);
        }
        if (figure == "rate_hz") {
          KeepWorst({subject, figure, /*is_minimum=*/true,
                     is_certain ? range.high : range.low},
                    limits);
        }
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

// A chain is only an estimate without scheduler events. It is one too if
// another stage on a hop's channel has that hop's input in its process, since
// nothing shows whether it uses that input.
bool CanBeTied(const std::string& chain, const Plan& plan) {
  const auto is_in_chain = [&](const Reader& input, const Reader& stage) {
    return absl::StrContains(
        "," + chain + ",",
        absl::StrCat(",", input.input, ",", stage.output, ","));
  };
  for (const Reader& stage : plan.readers) {
    for (const Reader& other : plan.readers) {
      if (other.program == stage.program && other.input != stage.input &&
          is_in_chain(other, stage)) {
        return false;
      }
    }
  }
  return !plan.is_stock;
}

}  // namespace

std::string Limit::Rule() const {
  std::string field = absl::StrCat(is_minimum ? "min_" : "max_", figure, ": ");
  if (const size_t dot = figure.find('.'); dot != std::string::npos) {
    field = absl::StrFormat("%s { %s: \"%.0fns\" }", figure.substr(0, dot),
                            figure.substr(dot + 1), value);
  } else if (figure == "lost") {
    absl::StrAppend(&field, static_cast<int>(value));
  } else {
    absl::StrAppend(&field, value);
  }
  return absl::StrFormat("%s { name: \"%s\" %s }", subject.kind, pattern,
                         field);
}

std::string Limit::Kind() const {
  return absl::StrCat(subject.kind, is_minimum ? " min " : " ", figure,
                      pattern == subject.name ? " by name" : " by glob");
}

std::vector<Limit> BrokenLimits(const Scenario& scenario, Random& random) {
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
    }
    broken.push_back(limit);
  }
  return broken;
}

std::string SoundBudget(const Scenario& scenario, Random& random) {
  const Limits by_name = ExactLimits(scenario.recordings, Worst::kPossible);
  Limits limits = by_name;
  for (auto [key, limit] : by_name) {
    if (limit.subject.kind != "chain") {
      limit.pattern = "*";
      KeepWorst(limit, limits);
    }
  }
  std::string budget;
  for (auto& [key, limit] : limits) {
    const double margin = kMargin + random.Between(0, 20) / 1000.0;
    limit.value =
        limit.is_minimum ? limit.truth / margin : limit.truth * margin;
    if (limit.subject.kind != "chain" ||
        CanBeTied(limit.subject.name, scenario.without_faults.plan)) {
      absl::StrAppend(&budget, limit.Rule(), "\n");
    }
  }
  return budget;
}

}  // namespace apollo::cyber::perf::simulation
