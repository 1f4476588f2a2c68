#include "cyber/tools/cyber_perf/compare/diff.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

#include "cyber/tools/cyber_perf/base/text.h"
#include "cyber/tools/cyber_perf/report/clock_fields.h"
#include "cyber/tools/cyber_perf/report/phrases.h"

namespace apollo::cyber::perf {

namespace {

using Kind = Change::Kind;

// Chance alone reaches this z-score once in a thousand times. The bar is high
// because a diff compares hundreds of figures.
constexpr double kRealZScore = 3.3;
// The recorder's stamps are not accurate enough to show a smaller change.
constexpr double kSmallestTimeChangeNs = 2000;
// The recorder guesses the parts of stretches of microseconds, so a smaller
// change of a part shows nothing.
constexpr double kSmallestPartChangeNs = 100'000;
// The weight of a time is its change in nanoseconds. These weights are higher
// than any time, so that presence, loss and rate rank first, in that order.
constexpr double kPresenceWeight = 3e20;
constexpr double kLossWeight = 2e20;
constexpr double kRateWeight = 1e20;
// The parts of a run are not compared if a side lacks more than this of them.
constexpr double kMostUnmeasuredShare = 0.1;

// How often something went wrong, and how often it did not.
struct Outcomes {
  double total() const { return static_cast<double>(bad) + good; }

  int64_t bad;
  int64_t good;
};

// Returns by how many standard errors b/b_total lies above a/a_total.
double ZScore(double a, double a_total, double b, double b_total) {
  const double pooled = (a + b) / (a_total + b_total);
  const double variance = pooled * (1 - pooled) * (1 / a_total + 1 / b_total);
  return variance > 0 ? (b / b_total - a / a_total) / std::sqrt(variance) : 0;
}

double CountAbove(const Distribution& values, int64_t edge_ns) {
  double count = 0;
  for (const Distribution::Bucket& bucket : values.histogram()) {
    count += bucket.low_ns() > edge_ns ? bucket.count() : 0;
  }
  return count;
}

// Returns whether a percentile's rise from `low_ns` to `high_ns` is more than
// chance. It is if, for some time between the two, a clearly larger share of
// `high` than of `low` lies above that time. The test assumes nothing about the
// shape of the distributions, because latencies have many shapes.
bool RiseIsReal(const Distribution& low, int64_t low_ns,
                const Distribution& high, int64_t high_ns) {
  for (const Distribution::Bucket& bucket : low.histogram()) {
    const int64_t edge = bucket.high_ns();
    if (edge >= low_ns && edge < high_ns &&
        ZScore(CountAbove(low, edge), low.count(), CountAbove(high, edge),
               high.count()) >= kRealZScore) {
      return true;
    }
  }
  // Very steady times can lie in one bucket in both runs, and still not
  // overlap.
  return low.max_ns() < high.min_ns() &&
         ZScore(0, low.count(), high.count(), high.count()) >= kRealZScore;
}

// Returns "+35%" or "x2.5", or an empty string if the ratio has no meaning.
std::string FormatRatio(double before, double after) {
  if (before <= 0 || after < 0) {
    return "";
  }
  return after >= 2 * before
             ? absl::StrFormat("x%.1f", after / before)
             : absl::StrFormat("%+.0f%%", (after / before - 1) * 100);
}

std::string PartName(const Stage& stage) {
  return absl::StrCat(stage.from(), " -> ", stage.to());
}
std::string PartName(const Hop& hop) { return "the hop to " + hop.to(); }

using Statistic = int64_t (Distribution::*)() const;

constexpr std::pair<const char*, Statistic> kStatistics[] = {
    {" p50", &Distribution::p50_ns},
    {" p99", &Distribution::p99_ns},
    {" max", &Distribution::max_ns}};

double RiseOf(Statistic statistic, const Distribution& before,
              const Distribution& after) {
  return static_cast<double>((after.*statistic)()) -
         static_cast<double>((before.*statistic)());
}

// A maximum is a single sample, so chance can always explain its change.
bool ChangeIsReal(Statistic statistic, const Distribution& before,
                  const Distribution& after) {
  const int64_t old_ns = (before.*statistic)();
  const int64_t new_ns = (after.*statistic)();
  return statistic != &Distribution::max_ns &&
         (new_ns > old_ns ? RiseIsReal(before, old_ns, after, new_ns)
                          : RiseIsReal(after, new_ns, before, old_ns));
}

// Returns a remark on why a statistic rose or fell.
using Remarker = std::function<std::string(Statistic, bool rose)>;

// The remark names the stage or hop in which the same statistic moved furthest
// in the same direction.
template <typename Parts>
Remarker ExplainByParts(const Parts& before, const Parts& after) {
  return [&before, &after](Statistic statistic, bool rose) {
    std::string remark;
    double largest = 0;
    for (const auto& old_part : before) {
      for (const auto& new_part : after) {
        const double rise =
            static_cast<double>((new_part.latency().*statistic)()) -
            static_cast<double>((old_part.latency().*statistic)());
        const double moved = rose ? rise : -rise;
        if (PartName(old_part) == PartName(new_part) && moved > largest) {
          largest = moved;
          remark = "most in " + PartName(new_part);
        }
      }
    }
    return remark;
  };
}

// A part of a run or of a callback, as both sides measured it.
struct RunPart {
  const char* figure;
  // These say what it means that the part rose, and that it fell.
  const char* rose;
  const char* fell;
  const Distribution& before;
  const Distribution& after;
};

// This takes a Task, a Consumer or TimeParts.
template <typename Subject>
std::vector<RunPart> PartsToCompare(const Subject& before,
                                    const Subject& after) {
  const auto has_cpu = [](const Subject& side) {
    return side.cpu_time().count() > 0 &&
           side.cpu_unseen().share() <= kMostUnmeasuredShare;
  };
  const auto is_divided = [](const Subject& side) {
    return side.off_cpu_unseen().share() <= kMostUnmeasuredShare;
  };
  if (!has_cpu(before) || !has_cpu(after)) {
    return {};
  }
  const RunPart cpu = {"CPU time", "computes more: slower code",
                       "computes less: faster code", before.cpu_time(),
                       after.cpu_time()};
  if (!is_divided(before) || !is_divided(after)) {
    return {cpu,
            {"off-CPU time", "preempted or blocked more",
             "preempted or blocked less", before.off_cpu_time(),
             after.off_cpu_time()}};
  }
  return {cpu,
          {"preempted time", "preempted more: a busier machine",
           "preempted less: a quieter machine", before.preempted_time(),
           after.preempted_time()},
          {"blocked time", "blocked more: longer waits",
           "blocked less: shorter waits", before.blocked_time(),
           after.blocked_time()}};
}

// The remark names each part in which the same statistic really moved, and by
// most of the whole's move. The largest is the first.
Remarker ExplainByRunParts(const std::vector<RunPart>& parts,
                           const Distribution& before,
                           const Distribution& after) {
  return [&parts, &before, &after](Statistic statistic, bool rose) {
    const double sign = rose ? 1 : -1;
    const double whole = sign * RiseOf(statistic, before, after);
    std::multimap<double, const char*, std::greater<>> causes;
    for (const RunPart& part : parts) {
      if (const double moved =
              sign * RiseOf(statistic, part.before, part.after);
          2 * moved > whole &&
          std::min(moved, whole) >= kSmallestPartChangeNs &&
          ChangeIsReal(statistic, part.before, part.after)) {
        causes.emplace(moved, rose ? part.rose : part.fell);
      }
    }
    return absl::StrJoin(causes, "; ", [](std::string* out, const auto& cause) {
      *out += cause.second;
    });
  };
}

const Stall& ReaderSilence(const Channel& channel) {
  for (const Reader& reader : channel.readers()) {
    if (reader.has_silence()) {
      return reader.silence();
    }
  }
  return Stall::default_instance();
}

// These tell whether something has gone out of sight, which can make any figure
// look better.
bool HidesMore(const Channel& before, const Channel& after) {
  return after.has_silence() || after.has_open_period() ||
         ReaderSilence(after).length_ns() > 0 ||
         after.readers_size() < before.readers_size() ||
         after.has_latency_unseen() || after.has_deaf_start() ||
         after.maybe_lost() > 0;
}
bool HidesMore(const Task& /*before*/, const Task& after) {
  return after.has_unseen() || after.starved() || after.has_unfinished_run() ||
         after.has_unfinished_wait();
}
bool HidesMore(const Chain& /*before*/, const Chain& after) {
  return after.estimated() || after.has_unseen();
}
bool HidesMore(const Consumer& /*before*/, const Consumer& after) {
  return after.has_unseen() || after.has_stall();
}
bool HidesMore(const Service& before, const Service& after) {
  return after.estimated() || after.unanswered() > before.unanswered();
}

// Returns by how much the clocks of several machines could change a time.
double ClockErrorOf(int64_t uncertainty_ns, bool is_unbounded) {
  return is_unbounded ? std::numeric_limits<double>::infinity()
                      : static_cast<double>(uncertainty_ns);
}
double ClockErrorOf(const Channel& channel) {
  return ClockErrorOf(channel.latency_uncertainty_ns(),
                      channel.latency_unseen().distorts());
}
double ClockErrorOf(const Chain& chain) {
  return ClockErrorOf(chain.latency_uncertainty_ns(),
                      chain.unseen().distorts());
}

// Which way of a --chain has its name may differ between two runs.
std::vector<Chain> ChainsToCompare(const Report& report) {
  std::vector<Chain> rows;
  for (const Chain& chain : report.chains()) {
    rows.emplace_back(chain).set_name(FullNameOf(chain));
  }
  return rows;
}

std::vector<Consumer> ConsumersToCompare(const Report& report) {
  std::vector<Consumer> rows;
  for (const Channel& channel : report.channels()) {
    for (const Consumer& consumer : channel.consumers()) {
      rows.emplace_back(consumer).set_name(
          absl::StrCat(consumer.name(), " of ", channel.name()));
    }
  }
  return rows;
}

// The key is the module, or else the process's label.
std::map<std::string, Stall> EarlyEnds(const Report& report) {
  std::map<std::string, Stall> ends;
  for (const Process& process : report.processes()) {
    if (process.has_early_end()) {
      ends.emplace(
          process.module().empty() ? process.label() : process.module(),
          process.early_end());
    }
  }
  return ends;
}

// Programs can be matched between two runs only by their modules, and only
// where both runs tell a task's programs apart.
std::vector<Task> TasksToCompare(const Report& report, const Report& other) {
  const auto is_named_apart = [](const Task& task, const Report& in) {
    return !task.programs().empty() &&
           absl::c_all_of(task.programs(), [&](const Task& part) {
             return part.program() == ProcessAt(in, part.paths(0)).module();
           });
  };
  std::set<std::string> apart_in_other;
  for (const Task& task : other.tasks()) {
    if (is_named_apart(task, other)) {
      apart_in_other.insert(task.name());
    }
  }
  std::vector<Task> rows;
  for (const Task& task : report.tasks()) {
    if (apart_in_other.count(task.name()) == 0 ||
        !is_named_apart(task, report)) {
      rows.push_back(task);
      continue;
    }
    for (const Task& part : task.programs()) {
      rows.emplace_back(part).set_name(TitleOfPart(part));
    }
  }
  return rows;
}

class Differ {
 public:
  Differ(double threshold, const TimesVisitor& visit_times)
      : threshold_(threshold), visit_times_(visit_times) {}

  template <typename Entries>
  void CompareAll(const std::string& kind, const Entries& before,
                  const Entries& after) {
    using Entry = const typename Entries::value_type*;
    std::map<std::string, std::pair<Entry, Entry>> pairs;
    for (const auto& entry : before) {
      pairs[entry.name()].first = &entry;
    }
    for (const auto& entry : after) {
      pairs[entry.name()].second = &entry;
    }
    for (const auto& [name, pair] : pairs) {
      subject_ = absl::StrCat(kind, " ", name);
      if (pair.first != nullptr && pair.second != nullptr) {
        const size_t first = changes_.size();
        Compare(*pair.first, *pair.second);
        if (HidesMore(*pair.first, *pair.second)) {
          WithholdPraise(first, "AFTER does not show it all");
        }
      } else {
        AddPresence("in the trace", pair.first != nullptr);
      }
    }
  }

  // This comes last. A process that is gone takes its load with it, so no
  // figure of a run that lost one is called better.
  void CompareEarlyEnds(const Report& before, const Report& after) {
    std::map<std::string, Stall> old_ends = EarlyEnds(before);
    std::map<std::string, Stall> new_ends = EarlyEnds(after);
    std::set<std::string> names;
    for (const auto* ends : {&old_ends, &new_ends}) {
      for (const auto& [name, end] : *ends) {
        names.insert(name);
      }
    }
    const bool has_lost_process = !new_ends.empty();
    for (const std::string& name : names) {
      subject_ = "process " + name;
      const size_t first = changes_.size();
      CompareStall("ended early", old_ends[name], new_ends[name]);
      if (absl::c_none_of(after.processes(), [&](const Process& process) {
            return process.module() == name || process.label() == name;
          })) {
        WithholdPraise(first, "AFTER has no such process");
      }
    }
    if (has_lost_process) {
      WithholdPraise(0, "a process ended early in AFTER");
    }
  }

  std::vector<Change> TakeRanked() {
    absl::c_stable_sort(changes_, [](const Change& a, const Change& b) {
      return std::tie(a.kind, b.weight) < std::tie(b.kind, a.weight);
    });
    return std::move(changes_);
  }

 private:
  bool IsLarge(double before, double after) const {
    return before != after &&
           std::abs(after - before) >=
               threshold_ * std::min(std::abs(before), std::abs(after));
  }

  static Kind Classify(bool large, bool real, Kind direction) {
    return !large ? Kind::kSmall : real ? direction : Kind::kNoise;
  }

  // Reclasses the improvements among the changes from `first` on.
  void WithholdPraise(size_t first, const std::string& reason) {
    for (size_t i = first; i < changes_.size(); ++i) {
      if (changes_[i].kind == Kind::kBetter) {
        changes_[i].kind = Kind::kDifferent;
        changes_[i].remark = reason;
      }
    }
  }

  // Reclasses those changes of times from `first` on that are within
  // `error_ns`.
  void AllowForClocks(size_t first, double error_ns) {
    for (size_t i = first; i < changes_.size(); ++i) {
      Change& change = changes_[i];
      if ((change.kind == Kind::kWorse || change.kind == Kind::kBetter) &&
          change.weight <= error_ns) {
        change.kind = Kind::kDifferent;
        change.remark = "the machines' clocks could explain it";
      }
    }
  }

  void Visit(const std::string& figure, const Distribution& before,
             const Distribution& after) const {
    if (visit_times_ && before.count() + after.count() > 0) {
      visit_times_(subject_, figure, before, after);
    }
  }

  void AddPresence(const std::string& figure, bool only_before) {
    changes_.push_back({Kind::kDifferent, subject_, figure,
                        only_before ? "yes" : "no", only_before ? "no" : "yes",
                        "", "", kPresenceWeight});
  }

  void CompareStall(const std::string& figure, const Stall& before,
                    const Stall& after) {
    const auto show = [](const Stall& stall) {
      return stall.length_ns() > 0 ? FormatDuration(stall.length_ns()) : "no";
    };
    if ((before.length_ns() > 0) != (after.length_ns() > 0)) {
      changes_.push_back({after.length_ns() > 0 ? Kind::kWorse : Kind::kBetter,
                          subject_, figure, show(before), show(after), "", "",
                          kPresenceWeight});
    }
  }

  void Compare(const Channel& before, const Channel& after) {
    CompareStall("fell silent", before.silence(), after.silence());
    CompareStall("stopped reaching a reader", ReaderSilence(before),
                 ReaderSilence(after));
    if (HasPairs(before) && HasPairs(after)) {
      CompareShare("lost", "message", {before.lost(), before.received()},
                   {after.lost(), after.received()});
    }
    CompareRate(before, after);
    const size_t first_latency = changes_.size();
    CompareTimes("latency", before.latency(), after.latency(),
                 ExplainByParts(before.stages(), after.stages()));
    AllowForClocks(first_latency, ClockErrorOf(before) + ClockErrorOf(after));
    if (before.has_latency_spread() && after.has_latency_spread()) {
      CompareTimes("latency spread", before.latency_spread(),
                   after.latency_spread());
    }
    if (before.period().count() > 0 && after.period().count() > 0) {
      Visit("period", before.period(), after.period());
      CompareTime("period p99", before.period(), after.period(),
                  &Distribution::p99_ns, nullptr);
      AllowForClocks(changes_.size() - 1,
                     static_cast<double>(before.period_uncertainty_ns() +
                                         after.period_uncertainty_ns()));
    }
  }

  void Compare(const Task& before, const Task& after) {
    if (before.starved() != after.starved()) {
      AddPresence("runs callbacks", after.starved());
      changes_.back().kind = after.starved() ? Kind::kWorse : Kind::kBetter;
    }
    CompareStall("unfinished run", before.unfinished_run(),
                 after.unfinished_run());
    CompareStall("unfinished wait", before.unfinished_wait(),
                 after.unfinished_wait());
    CompareWithParts("", "run time", before.run_time(), after.run_time(),
                     before, after);
    if (before.has_handed_over_time() && after.has_handed_over_time()) {
      CompareWithParts("handed-over ", "time", before.handed_over_time(),
                       after.handed_over_time(), before.handed_over_parts(),
                       after.handed_over_parts());
    }
    if (before.period_ns() > 0 && after.period_ns() > 0) {
      CompareShare("overruns", "run",
                   {before.overruns(), before.runs() - before.overruns()},
                   {after.overruns(), after.runs() - after.overruns()});
    }
    CompareTimes("wait", before.wait(), after.wait());
    // If each activation is one run, it shows nothing that wait and run time do
    // not.
    if (before.activations() != before.runs() ||
        after.activations() != after.runs()) {
      CompareTimes("activation", before.activation_time(),
                   after.activation_time());
    }
  }

  void Compare(const Chain& before, const Chain& after) {
    const size_t first = changes_.size();
    CompareTimes("latency", before.latency(), after.latency(),
                 ExplainByParts(before.hops(), after.hops()));
    // If each input leads to one output, its reaction is that output's latency.
    if (before.reaction().count() != before.latency().count() ||
        after.reaction().count() != after.latency().count()) {
      CompareTimes("reaction", before.reaction(), after.reaction());
    }
    AllowForClocks(first, ClockErrorOf(before) + ClockErrorOf(after));
  }

  void Compare(const Consumer& before, const Consumer& after) {
    CompareStall("stopped its callbacks", before.stall(), after.stall());
    CompareShare("skipped", "message", {before.skipped(), before.callbacks()},
                 {after.skipped(), after.callbacks()});
    CompareTimes("queue time", before.queue_time(), after.queue_time());
    CompareWithParts("", "callback time", before.callback_time(),
                     after.callback_time(), before, after);
  }

  void Compare(const Service& before, const Service& after) {
    CompareShare("unanswered", "call",
                 {before.unanswered(), before.round_trip().count()},
                 {after.unanswered(), after.round_trip().count()});
    CompareTimes("round trip", before.round_trip(), after.round_trip());
  }

  // `prefix` goes before the names of the whole and of the parts.
  template <typename Subject>
  void CompareWithParts(absl::string_view prefix, absl::string_view figure,
                        const Distribution& old_whole,
                        const Distribution& new_whole, const Subject& before,
                        const Subject& after) {
    const std::vector<RunPart> parts = PartsToCompare(before, after);
    CompareTimes(absl::StrCat(prefix, figure), old_whole, new_whole,
                 ExplainByRunParts(parts, old_whole, new_whole));
    for (const RunPart& part : parts) {
      Visit(absl::StrCat(prefix, part.figure), part.before, part.after);
    }
    const size_t first = changes_.size();
    for (const auto& [suffix, statistic] : kStatistics) {
      // Any rise from nothing is a large one, so a part is judged against the
      // whole. That is no less than a part, though empty runs make it seem so.
      int64_t old_ns = (old_whole.*statistic)();
      int64_t new_ns = (new_whole.*statistic)();
      for (const RunPart& part : parts) {
        old_ns = std::max(old_ns, (part.before.*statistic)());
        new_ns = std::max(new_ns, (part.after.*statistic)());
      }
      for (const RunPart& part : parts) {
        if (std::abs(RiseOf(statistic, part.before, part.after)) >=
            kSmallestPartChangeNs) {
          CompareTime(
              absl::StrCat(prefix, part.figure, suffix), part.before,
              part.after, statistic,
              [&part](Statistic, bool rose) {
                return rose ? part.rose : part.fell;
              },
              threshold_ * static_cast<double>(std::min(old_ns, new_ns)));
        }
      }
    }
    if (after.off_cpu_unseen().share() > before.off_cpu_unseen().share()) {
      WithholdPraise(first, "AFTER does not show it all");
    }
  }

  void CompareShare(const std::string& figure, absl::string_view noun,
                    Outcomes before, Outcomes after) {
    if (before.total() == 0 || after.total() == 0) {
      return;
    }
    const double old_share = before.bad / before.total();
    const double new_share = after.bad / after.total();
    const double z =
        ZScore(before.bad, before.total(), after.bad, after.total());
    changes_.push_back(
        {Classify(IsLarge(old_share, new_share), std::abs(z) >= kRealZScore,
                  new_share > old_share ? Kind::kWorse : Kind::kBetter),
         subject_, figure, FormatShare(old_share), FormatShare(new_share),
         FormatRatio(old_share, new_share),
         absl::StrCat(FormatCount(before.bad), " -> ",
                      Counted(after.bad, noun)),
         kLossWeight * (1 + std::abs(new_share - old_share) / 2)});
  }

  void CompareRate(const Channel& before, const Channel& after) {
    const double old_hz = before.rate_hz();
    const double new_hz = after.rate_hz();
    const double periods =
        std::min(before.period().count(), after.period().count());
    const double relative =
        std::abs(new_hz - old_hz) / std::max({old_hz, new_hz, 1e-9});
    // A trace can gain or miss one message at each of its ends by chance.
    const bool real = relative * periods > 2;
    changes_.push_back(
        {Classify(IsLarge(old_hz, new_hz), real,
                  new_hz < old_hz ? Kind::kWorse : Kind::kDifferent),
         subject_, "rate", FormatRate(old_hz), FormatRate(new_hz),
         FormatRatio(old_hz, new_hz), "", kRateWeight * (1 + relative)});
  }

  void CompareTimes(const std::string& figure, const Distribution& before,
                    const Distribution& after,
                    const Remarker& explain = nullptr) {
    Visit(figure, before, after);
    if (before.count() > 0 && after.count() > 0) {
      for (const auto& [suffix, statistic] : kStatistics) {
        CompareTime(figure + suffix, before, after, statistic, explain);
      }
    } else if (before.count() + after.count() > 0) {
      AddPresence(figure + " measured", before.count() > 0);
    }
  }

  void CompareTime(const std::string& figure, const Distribution& before,
                   const Distribution& after, Statistic statistic,
                   const Remarker& explain, double smallest_change_ns = 0) {
    const int64_t old_ns = (before.*statistic)();
    const int64_t new_ns = (after.*statistic)();
    const double moved = std::abs(RiseOf(statistic, before, after));
    const bool worse = new_ns > old_ns;
    const bool real = ChangeIsReal(statistic, before, after);
    const Kind kind =
        Classify(moved >= std::max(kSmallestTimeChangeNs, smallest_change_ns) &&
                     IsLarge(old_ns, new_ns),
                 real, worse ? Kind::kWorse : Kind::kBetter);
    std::string remark;
    if (kind >= Kind::kNoise) {
      remark = absl::StrCat(FormatCount(before.count()), " and ",
                            Counted(after.count(), "sample"));
    } else if (explain) {
      remark = explain(statistic, worse);
    }
    changes_.push_back({kind, subject_, figure, FormatDuration(old_ns),
                        FormatDuration(new_ns), FormatRatio(old_ns, new_ns),
                        remark, moved});
  }

  const double threshold_;
  const TimesVisitor& visit_times_;
  std::string subject_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> Diff(const Report& before, const Report& after,
                         double threshold, const TimesVisitor& visit_times) {
  Differ differ(threshold, visit_times);
  differ.CompareAll("chain", ChainsToCompare(before), ChainsToCompare(after));
  differ.CompareAll("channel", before.channels(), after.channels());
  differ.CompareAll("reader", ConsumersToCompare(before),
                    ConsumersToCompare(after));
  differ.CompareAll("service", before.services(), after.services());
  differ.CompareAll("task", TasksToCompare(before, after),
                    TasksToCompare(after, before));
  differ.CompareEarlyEnds(before, after);
  return differ.TakeRanked();
}

}  // namespace apollo::cyber::perf
