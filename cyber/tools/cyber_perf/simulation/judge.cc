#include "cyber/tools/cyber_perf/simulation/judge.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "cyber/testing/temporary_directory.h"
#include "cyber/tools/cyber_perf/cli/commands.h"
#include "cyber/tools/cyber_perf/report/analyze.h"
#include "cyber/tools/cyber_perf/simulation/limits.h"
#include "cyber/tools/cyber_perf/simulation/reported.h"
#include "cyber/tools/cyber_perf/simulation/scenario.h"
#include "cyber/tools/cyber_perf/simulation/truth.h"

namespace apollo::cyber::perf::simulation {

namespace {

enum ExitStatus { kPass = 0, kFail = 1 };
constexpr double kTolerance = 0.01;

// A system has hundreds of limits, and each needs a `check` of its own. So they
// are sampled, most heavily where the report's own figure would pass.
enum Interest { kReportPasses, kShowsFault, kOther };
constexpr int kSampleSizes[] = {4, 3, 1};

class Trial {
 public:
  Trial(Tracing tracing, uint64_t seed, Score* score)
      : tracing_(tracing), seed_(seed), random_(seed), score_(*score) {}

  std::vector<std::string> Run(const std::string& keep) {
    score_.traits.insert(scenario_.traits.begin(), scenario_.traits.end());
    for (const std::vector<Trace>& traces : scenario_.traces) {
      for (const Trace& trace : traces) {
        Write(trace, traces_);
      }
    }
    const absl::StatusOr<Report> report = AnalyzeWithChains();
    if (report.ok()) {
      JudgeFigures(*report);
      JudgeUncertainties(*report);
    }
    if (report.ok() && tracing_ == Tracing::kFlows) {
      JudgeEdges(*report);
      JudgeChainsByEnds();
      JudgeMainPaths();
    }
    if (scenario_.is_sound) {
      JudgeSoundSystem();
    }
    // This comes last, because what it draws depends on the report.
    JudgeBrokenLimits(report);
    if (!misses_.empty() && !keep.empty()) {
      const std::string kept = absl::StrCat(keep, "/", seed_);
      std::filesystem::create_directories(kept);
      using Options = std::filesystem::copy_options;
      std::filesystem::copy(directory_.path(), kept,
                            Options::recursive | Options::overwrite_existing);
    }
    return misses_;
  }

 private:
  // The analyser refuses a chain with a channel that spoils have hidden. That
  // is warning enough, so the chains are then left out.
  absl::StatusOr<Report> AnalyzeWithChains() const {
    AnalysisOptions options;
    for (const auto& [subject, facts] : truth_) {
      if (subject.kind == "chain") {
        options.chains.push_back(absl::StrSplit(subject.name, ','));
      }
    }
    const absl::StatusOr<Report> report = Analyze({traces_}, options);
    return report.ok() ? report : Analyze({traces_}, {});
  }

  // The report merges the tasks of one name, which the truth keeps apart.
  bool IsComparable(const Subject& subject, const Report& report) const {
    size_t processes = 0;
    for (const auto& [other, facts] : truth_) {
      processes += other.name == subject.name ? facts.processes.size() : 0;
    }
    return subject.kind == "task"
               ? processes == 1
               : subject.kind != "chain" || !report.chains().empty();
  }

  void JudgeFigures(const Report& report) {
    for (const auto& [subject, facts] : truth_) {
      if (IsComparable(subject, report)) {
        JudgeSubject(subject, report, "");
      }
    }
  }

  void JudgeUncertainties(const Report& report) {
    for (const Channel& channel : report.channels()) {
      const Subject subject = {"channel", channel.name()};
      const auto error = static_cast<double>(channel.latency_uncertainty_ns());
      // A duplicate's callback may lengthen a latency, on one machine too.
      if (error == 0 || channel.has_latency_unseen() ||
          channel.duplicates() > 0 || truth_.count(subject) == 0) {
        continue;
      }
      const auto reported = ReportedFigures(report, subject);
      for (const auto& [figure, truth] : truth_.at(subject).figures) {
        if (!absl::StartsWith(figure, "latency")) {
          continue;
        }
        ++score_.uncertainties.tried;
        score_.corrected_latencies +=
            report.clock_corrections().empty() ? 0 : 1;
        const double value = reported.at(figure);
        if (value + error < truth.low * (1 - kTolerance) ||
            value - error > truth.high * (1 + kTolerance)) {
          Miss(score_.uncertainties, "beyond its uncertainty: ", subject.name,
               " ", figure, " is ", truth.low, ", reported as ", value, " +/- ",
               error);
        }
      }
    }
  }

  // Whether the traces leave no reason to guess any link of a chain.
  bool ShowsEveryLink() const {
    return scenario_.is_sound &&
           scenario_.without_faults.plan.RecordsAllCauses();
  }

  bool IsExactCount(const std::string& figure) const {
    const bool skips_are_clear = absl::c_none_of(
        scenario_.recordings,
        [](const History& history) { return history.plan.HasUnclearSkips(); });
    return scenario_.is_whole &&
           (figure == "callbacks" || figure == "messages" ||
            (figure == "skipped" && skips_are_clear));
  }

  // `how` says how the report came to have the subject.
  void JudgeSubject(const Subject& subject, const Report& report,
                    const char* how) {
    const Facts& facts = truth_.at(subject);
    const Chain* chain = FindChain(report, subject);
    const bool is_exact = chain != nullptr && chain->exact();
    if (subject.kind == "chain" && ShowsEveryLink()) {
      Expect(is_exact, "not exact: chain ", subject.name, how);
    }
    const bool has_no_excuse =
        (scenario_.is_whole && is_exact) ||
        (ShowsEveryLink() &&
         (subject.kind == "consumer" || subject.kind == "service"));
    for (const auto& [figure, value] : ReportedFigures(report, subject)) {
      const auto truth = facts.figures.find(figure);
      if (truth == facts.figures.end()) {
        continue;
      }
      const bool is_exact_count = IsExactCount(figure);
      const bool is_strict = is_exact_count || has_no_excuse;
      const double tolerance = is_exact_count ? 0 : kTolerance;
      Bar& bar = is_strict ? score_.flows : score_.figures;
      ++bar.tried;
      const auto [low, high] = truth->second;
      if ((value < low * (1 - tolerance) || value > high * (1 + tolerance)) &&
          (is_strict || !WarnsOf(report, facts, scenario_))) {
        Miss(bar, is_strict ? "no excuse: " : "no warning: ", subject.kind, " ",
             subject.name, how, " ", figure, " is ", low,
             low < high ? absl::StrCat(" to ", high) : "", ", reported as ",
             value);
      }
    }
  }

  void JudgeEdges(const Report& report) {
    for (const Edge& edge : report.edges()) {
      Expect(truth_.count(SubjectOf(edge)) > 0, "invented: edge ",
             SubjectOf(edge).name);
    }
  }

  // Judges the ways that the analyser has found by itself.
  void JudgeWays(const Report& report, const char* how) {
    for (const Chain& chain : report.chains()) {
      if (truth_.count(SubjectOf(chain)) > 0) {
        JudgeSubject(SubjectOf(chain), report, how);
      } else if (chain.exact()) {
        Expect(chain.latency().count() == 0, "invented: chain ",
               SubjectOf(chain).name, how);
      }
    }
  }

  void JudgeChainsByEnds() {
    std::map<std::string, std::vector<Subject>> ways_by_ends;
    for (const auto& [subject, facts] : truth_) {
      if (subject.kind != "chain") {
        continue;
      }
      if (const std::optional<std::string> ends = EndsOf(subject, truth_)) {
        ways_by_ends[*ends].push_back(subject);
      }
    }
    if (ways_by_ends.empty()) {
      return;
    }
    AnalysisOptions options;
    for (const auto& [ends, ways] : ways_by_ends) {
      options.chains.push_back(absl::StrSplit(ends, ','));
    }
    const Report report = Analyze({traces_}, options).value_or(Report());
    JudgeWays(report, " by its ends");
    for (const auto& [ends, ways] : ways_by_ends) {
      for (const Subject& way : ways) {
        if (ShowsEveryLink()) {
          Expect(FindChain(report, way) != nullptr,
                 "not found by its ends: ", way.name);
        }
      }
    }
  }

  void JudgeMainPaths() {
    AnalysisOptions options;
    options.main_paths = true;
    const Report report = Analyze({traces_}, options).value_or(Report());
    JudgeWays(report, " as a main path");
    if (!ShowsEveryLink()) {
      return;
    }
    int true_hops = 0;
    for (const auto& [subject, facts] : truth_) {
      if (subject.kind == "chain") {
        true_hops = std::max<int>(true_hops, absl::c_count(subject.name, ','));
      }
    }
    int hops = 0;
    for (const Chain& chain : report.chains()) {
      hops = std::max(hops, chain.channels_size() - 1);
    }
    Expect(hops >= true_hops, "no main path has ", true_hops, " hops");
  }

  void JudgeBrokenLimits(const absl::StatusOr<Report>& report) {
    std::map<Interest, std::vector<Limit>> candidates;
    for (const Limit& limit : BrokenLimits(scenario_, truth_, random_)) {
      const auto figures = ReportedFigures(
          report.ok() ? *report : Report::default_instance(), limit.subject);
      const auto figure = figures.find(limit.figure);
      const bool passes =
          figure != figures.end() && limit.Allows(figure->second);
      candidates[passes              ? kReportPasses
                 : limit.shows_fault ? kShowsFault
                                     : kOther]
          .push_back(limit);
    }
    for (auto& [interest, limits] : candidates) {
      for (int i = 0; i < kSampleSizes[interest] && !limits.empty(); ++i) {
        std::swap(random_.OneOf(limits), limits.back());
        JudgeBrokenLimit(limits.back(), report.ok());
        limits.pop_back();
      }
    }
  }

  // `check` may refuse to judge only if no trace is readable.
  void JudgeBrokenLimit(const Limit& limit, bool is_readable) {
    ++score_.broken_limits.tried;
    score_.kinds_of_limit.insert(limit.Kind());
    const std::string name = absl::StrCat("broken", misses_.size());
    if (const int status = Check(name, limit.Rule());
        status == kPass || (status != kFail && is_readable)) {
      Miss(score_.broken_limits, "false pass: ", limit.Rule(), " exits ",
           status, ", but ", limit.subject.name, " has ", limit.truth, " (",
           name, ".txt)");
    }
  }

  void JudgeSoundSystem() {
    ++score_.sound_systems.tried;
    if (const int status =
            Check("sound", SoundBudget(scenario_, truth_, random_),
                  {"--clock-offset=0"});
        status != kPass) {
      std::string verdict;
      std::getline(std::ifstream(directory_.path() + "/sound.out"), verdict);
      Miss(score_.sound_systems, "false failure: sound.txt exits ", status,
           ": ", verdict);
    }
  }

  int Check(const std::string& name, const std::string& budget,
            std::vector<std::string> arguments = {}) const {
    const std::string path = absl::StrCat(directory_.path(), "/", name);
    std::ofstream(path + ".txt") << budget << '\n';
    std::ostringstream warnings;
    std::streambuf* const original = std::cerr.rdbuf(warnings.rdbuf());
    arguments.insert(arguments.end(), {"check", "--budget=" + path + ".txt",
                                       "--out=" + path + ".out", traces_});
    const int status = RunCommandLine(arguments);
    std::cerr.rdbuf(original);
    return status;
  }

  template <typename... Pieces>
  void Expect(bool holds, const Pieces&... pieces) {
    ++score_.flows.tried;
    if (!holds) {
      Miss(score_.flows, pieces...);
    }
  }

  template <typename... Pieces>
  void Miss(Bar& bar, const Pieces&... pieces) {
    ++bar.missed;
    misses_.push_back(absl::StrCat("seed ", seed_, " [",
                                   absl::StrJoin(scenario_.traits, "; "), "] ",
                                   pieces...));
  }

  const Tracing tracing_;
  const uint64_t seed_;
  Random random_;
  Score& score_;
  const Scenario scenario_ = MakeScenario(tracing_, random_);
  const Truth truth_ = TruthOf(scenario_.recordings);
  const test_support::TemporaryDirectory directory_;
  const std::string traces_ = directory_.path() + "/traces";
  std::vector<std::string> misses_;
};

}  // namespace

std::vector<std::string> Judge(Tracing tracing, uint64_t seed,
                               const std::string& keep, Score* score) {
  return Trial(tracing, seed, score).Run(keep);
}

}  // namespace apollo::cyber::perf::simulation
