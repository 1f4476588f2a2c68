#include "cyber/tools/cyber_perf/explain/holders.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

constexpr size_t kMaxNamed = 3;

int64_t OverlapNs(const Stint& stint, TimeSpan window) {
  return stint.span.Within(window).length_ns();
}

// A stint's time on a CPU within a window. The trace has only its total.
struct CpuShare {
  int64_t least_ns;
  int64_t likely_ns;
  int64_t most_ns;
};

CpuShare CpuShareOf(const Stint& stint, TimeSpan window) {
  const int64_t overlap_ns = OverlapNs(stint, window);
  if (!stint.usage) {
    return {0, overlap_ns, overlap_ns};
  }
  const int64_t length_ns = stint.span.length_ns();
  const int64_t cpu_ns = stint.usage->cpu_ns;
  const int64_t least_ns =
      std::max<int64_t>(cpu_ns - (length_ns - overlap_ns), 0);
  // A thread that is always ready gets its time slices evenly. One that also
  // blocks may have been blocked for the whole window.
  if (stint.usage->blocked_ns > overlap_ns / 10) {
    return {least_ns, least_ns, std::min(cpu_ns, overlap_ns)};
  }
  const int64_t even_ns = Prorated(cpu_ns, overlap_ns, length_ns);
  return {least_ns, even_ns, even_ns};
}

// The time for which some tasks held something.
class Tally {
 public:
  void Add(const Stint& stint, int64_t held_ns) {
    total_ns_ = SaturatingAdd(total_ns_, held_ns);
    if (!stint.task.empty()) {
      int64_t& sum_ns = by_task_[{stint.task, stint.process}];
      sum_ns = SaturatingAdd(sum_ns, held_ns);
    }
  }

  int64_t total_ns() const { return total_ns_; }

  // Names the tasks that have a notable part in a wait.
  Holders Name(Holders::Certainty certainty, int64_t waited_ns) const {
    Holders holders = {certainty};
    for (const auto& [task, held_ns] : by_task_) {
      holders.tasks.push_back(
          {task.first, task.second, std::min(held_ns, waited_ns)});
    }
    absl::c_stable_sort(holders.tasks, [](const auto& a, const auto& b) {
      return a.held_ns > b.held_ns;
    });
    while (holders.tasks.size() > kMaxNamed ||
           (!holders.tasks.empty() &&
            holders.tasks.back().held_ns < waited_ns / 10)) {
      holders.tasks.pop_back();
    }
    return holders.tasks.empty() ? Holders() : holders;
  }

 private:
  int64_t total_ns_ = 0;
  std::map<std::pair<absl::string_view, int>, int64_t> by_task_;
};

// `there` has the tasks that ran on the CPU or the processor in question, and
// `anywhere` those that may have.
Holders Judge(const Tally& there, Holders::Certainty certainty,
              const Tally& anywhere, bool has_all_runs, int64_t waited_ns) {
  if (there.total_ns() >= waited_ns / 2) {
    return there.Name(certainty, waited_ns);
  }
  if (anywhere.total_ns() >= waited_ns / 2 - there.total_ns()) {
    return anywhere.Name(Holders::kPossible, waited_ns);
  }
  if (!has_all_runs) {
    return {};
  }
  return {Holders::kUntraced, there.Name(certainty, waited_ns).tasks};
}

}  // namespace

Holders HolderFinder::OfCpu(int process, const fact::Usage& usage,
                            TimeSpan window, int64_t waited_ns) const {
  const auto is_ours = [&](int cpu) {
    return cpu >= 0 && (cpu == usage.first_cpu || cpu == usage.last_cpu);
  };
  const auto has_stayed = [](const fact::Usage& u) {
    return u.first_cpu >= 0 && u.first_cpu == u.last_cpu;
  };
  Tally there;
  Tally anywhere;
  int64_t surely_there_ns = 0;
  bool has_all_runs = history_.Remembers(window);
  for (int other = 0; other < coverage_.process_count(); ++other) {
    // A process without a .meta file may be on any machine.
    const Life& life = coverage_.LifeOf(other);
    const bool is_here = life.machine == coverage_.LifeOf(process).machine;
    if (!is_here && life.HasMeta() && coverage_.LifeOf(process).HasMeta()) {
      continue;
    }
    has_all_runs &= window.Within(life.span).empty() ||
                    coverage_.IsWhole(other, window.Within(life.span));
    for (const Stint* stint : OnePerThread(history_.StintsIn(other, window))) {
      const fact::Usage theirs = stint->usage.value_or(fact::Usage());
      const CpuShare share = CpuShareOf(*stint, window);
      if (other == process && stint->thread() == usage.thread) {
        continue;
      }
      const bool was_there =
          is_ours(theirs.first_cpu) || is_ours(theirs.last_cpu);
      if (was_there && is_here) {
        there.Add(*stint, share.likely_ns);
        anywhere.Add(*stint, share.most_ns - share.likely_ns);
        surely_there_ns = SaturatingAdd(
            surely_there_ns, has_stayed(theirs) ? share.least_ns : 0);
      } else if (was_there || !has_stayed(theirs) || usage.last_cpu < 0) {
        anywhere.Add(*stint, share.most_ns);
      }
    }
  }
  // Others may also have had the CPU while this task was blocked.
  const bool is_certain =
      has_stayed(usage) && surely_there_ns - usage.blocked_ns >= waited_ns / 2;
  return Judge(there, is_certain ? Holders::kCertain : Holders::kProbable,
               anywhere, has_all_runs, waited_ns);
}

Holders HolderFinder::OfProcessor(const Stint& next, TimeSpan window,
                                  int64_t waited_ns) const {
  const bool is_pinned = IsPinnedProcessor(next.processor);
  Tally there;
  Tally anywhere;
  for (const Stint* stint :
       OnePerThread(history_.StintsIn(next.process, window))) {
    // A span that holds the whole wait is around the task, not in its way.
    if ((stint->task == next.task && next.kind != Stint::kJob) ||
        stint->span.end_ns > next.span.end_ns) {
      continue;
    }
    const bool knows_threads = next.thread() != 0 && stint->thread() != 0;
    if ((is_pinned && stint->processor == next.processor) ||
        (knows_threads && stint->thread() == next.thread())) {
      there.Add(*stint, OverlapNs(*stint, window));
    } else if (stint->kind == Stint::kShortRuns) {
      anywhere.Add(*stint, CpuShareOf(*stint, window).most_ns);
    } else if (!is_pinned && !knows_threads && stint->kind == Stint::kRun &&
               !IsPinnedProcessor(stint->processor)) {
      anywhere.Add(*stint, OverlapNs(*stint, window));
    }
  }
  return Judge(
      there, Holders::kCertain, anywhere,
      history_.Remembers(window) && coverage_.IsWhole(next.process, window),
      waited_ns);
}

Holders HolderFinder::OfLock(int process, const fact::Usage& usage,
                             TimeSpan window, int64_t waited_ns) const {
  Tally tally;
  for (const Stint* stint : OnePerThread(history_.StintsIn(process, window))) {
    const int64_t overlap_ns = OverlapNs(*stint, window);
    if (stint->thread() != usage.thread && stint->span.end_ns < window.end_ns &&
        std::abs(overlap_ns - waited_ns) <= waited_ns / 5) {
      tally.Add(*stint, overlap_ns);
    }
  }
  return tally.Name(Holders::kPossible, waited_ns);
}

}  // namespace apollo::cyber::perf
