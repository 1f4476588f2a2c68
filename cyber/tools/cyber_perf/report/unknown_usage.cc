#include "cyber/tools/cyber_perf/report/unknown_usage.h"

#include <algorithm>
#include <set>
#include <string>

#include "cyber/tools/cyber_perf/base/text.h"

namespace apollo::cyber::perf {

namespace {

constexpr char kHowToMeasure[] =
    "Record with CYBER_PERF=full and measure_usage on: .data files hold no CPU "
    "times. A scheduler of your own must call TraceSwapIn() and "
    "TraceSwapOut().";

// A percentile rests on the number of stretches, and a mean on their time.
double ShareOf(const UsageCounts::Lack& lack, double other_count,
               double other_ns) {
  const auto share = [](int64_t part, double rest) {
    const auto size = static_cast<double>(part);
    return part > 0 ? size / (size + std::max(rest, 0.0)) : 0;
  };
  return std::max(share(lack.count, other_count), share(lack.ns, other_ns));
}

double UndividedShare(const UsageCounts& counts) {
  return ShareOf(counts.undivided(),
                 static_cast<double>(counts.blocked().count()),
                 counts.preempted().sum() + counts.blocked().sum());
}

// The tasks and the readers that lack one figure.
class Subjects {
 public:
  void Add(const std::string& name, const Unseen& unseen) {
    if (unseen.share() > 0) {
      names_.insert(name);
    }
    if (unseen.share() > largest_.share()) {
      largest_ = unseen;
      first_ = name;
    }
  }

  void AddNote(absl::string_view figure, Report* report) const {
    if (names_.empty()) {
      return;
    }
    const auto others = static_cast<int64_t>(names_.size()) - 1;
    report->add_notes(
        absl::StrCat(figure, " is not fully known for ", first_,
                     others > 0 ? " and " + Counted(others, "other") : "", ". ",
                     largest_.reason()));
  }

 private:
  std::set<std::string> names_;
  std::string first_;
  Unseen largest_;
};

}  // namespace

Unseen CpuUnseen(const UsageCounts& counts, absl::string_view noun,
                 const Report& report) {
  Unseen unseen;
  const UsageCounts::Lack lack = counts.Unmeasured();
  if (lack.count == 0) {
    return unseen;
  }
  unseen.set_share(ShareOf(lack, static_cast<double>(counts.cpu().count()),
                           counts.cpu().sum() + counts.off_cpu().sum()));
  unseen.set_reason(absl::StrCat(
      Counted(lack.count, noun), " went unmeasured, as in process ",
      report.processes(lack.process).label(), ". ", kHowToMeasure));
  return unseen;
}

Unseen OffCpuUnseen(const UsageCounts& counts, absl::string_view noun,
                    const Unseen& cpu_unseen, const Report& report) {
  Unseen unseen = cpu_unseen;
  if (const UsageCounts::Lack& lack = counts.undivided(); lack.count > 0) {
    const double share = (1 - cpu_unseen.share()) * UndividedShare(counts);
    unseen.set_share(std::min(1.0, cpu_unseen.share() + share));
    if (share > cpu_unseen.share()) {
      unseen.set_reason(absl::StrCat(
          "The kernel did not tell preempted from blocked time in ",
          Counted(lack.count, noun), ", as in process ",
          report.processes(lack.process).label(),
          ". Either /proc/thread-self/schedstat cannot be read, or the process "
          "has more measured threads than descriptors to spare: 256, or an "
          "eighth of RLIMIT_NOFILE if that is less."));
    }
  }
  return unseen;
}

bool IsMostlyUndivided(const UsageCounts& counts) {
  return UndividedShare(counts) > 0.5;
}

void AddUsageNotes(Report* report) {
  bool is_measured = false;
  bool lacks_some = false;
  Subjects unmeasured;
  Subjects undivided;
  const auto add = [&](const auto& subject) {
    is_measured |= subject.cpu_time().count() > 0;
    lacks_some |= subject.has_cpu_unseen();
    unmeasured.Add(subject.name(), subject.cpu_unseen());
    if (subject.off_cpu_unseen().reason() != subject.cpu_unseen().reason()) {
      undivided.Add(subject.name(), subject.off_cpu_unseen());
    }
  };
  std::for_each(report->tasks().begin(), report->tasks().end(), add);
  for (const Channel& channel : report->channels()) {
    std::for_each(channel.consumers().begin(), channel.consumers().end(), add);
  }
  if (is_measured) {
    unmeasured.AddNote("CPU time", report);
    undivided.AddNote("Preempted and blocked time", report);
  } else if (lacks_some) {
    report->add_notes(
        absl::StrCat("The trace does not show whether a run computed, was "
                     "preempted or was blocked. ",
                     kHowToMeasure));
  }
}

}  // namespace apollo::cyber::perf
