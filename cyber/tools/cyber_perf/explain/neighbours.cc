#include "cyber/tools/cyber_perf/explain/neighbours.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"

namespace apollo::cyber::perf {

namespace {

Neighbour NeighbourOf(const Stint& stint,
                      const std::vector<TracedStep>& steps) {
  const fact::Usage usage = stint.usage.value_or(fact::Usage());
  return {stint.task,
          stint.process,
          stint.span,
          usage.first_cpu,
          usage.last_cpu,
          IsPinnedProcessor(stint.processor) ? stint.processor : -1,
          stint.usage ? usage.cpu_ns : -1,
          absl::c_any_of(steps, [&](const TracedStep& step) {
            return step.process == stint.process && step.task == stint.task &&
                   step.window.Within(stint.span).length_ns() > 0;
          })};
}

// Where some stints ran.
class Places {
 public:
  explicit Places(const Coverage& coverage) : coverage_(coverage) {}

  void Add(const Stint& stint) {
    const std::vector<Place> places = Of(stint);
    if (absl::c_all_of(places, [](const Place& place) {
          return std::get<Kind>(place) == kThread;
        })) {
      whole_processes_.insert(stint.process);
    }
    places_.insert(places.begin(), places.end());
  }

  bool Has(const Stint& stint) const {
    return whole_processes_.count(stint.process) > 0 ||
           absl::c_any_of(Of(stint), [&](const Place& place) {
             return places_.count(place) > 0;
           });
  }

  // Only a CPU is shared among processes.
  bool has_cpus() const {
    return !places_.empty() && std::get<Kind>(*places_.begin()) == kCpu;
  }

 private:
  enum Kind { kCpu, kProcessor, kThread };
  // The second is the machine of a CPU, and otherwise the process.
  using Place = std::tuple<Kind, int, int64_t>;

  std::vector<Place> Of(const Stint& stint) const {
    std::vector<Place> places;
    const fact::Usage usage = stint.usage.value_or(fact::Usage());
    for (const int cpu : {usage.first_cpu, usage.last_cpu}) {
      if (cpu >= 0) {
        places.emplace_back(kCpu, coverage_.LifeOf(stint.process).machine, cpu);
      }
    }
    if (IsPinnedProcessor(stint.processor)) {
      places.emplace_back(kProcessor, stint.process, stint.processor);
    }
    if (stint.thread() != 0) {
      places.emplace_back(kThread, stint.process, stint.thread());
    }
    return places;
  }

  const Coverage& coverage_;
  std::set<Place> places_;
  std::set<int> whole_processes_;
};

// Leaves out the sums of short runs, and the callbacks that lie in a run.
Stints Distinct(Stints stints) {
  std::set<absl::string_view> has_runs;
  for (const Stint* stint : stints) {
    if (stint->kind == Stint::kRun) {
      has_runs.insert(stint->task);
    }
  }
  const auto is_redundant = [&](const Stint* stint) {
    return stint->task.empty() ||
           (stint->kind == Stint::kCallback && has_runs.count(stint->task) > 0);
  };
  stints.erase(std::remove_if(stints.begin(), stints.end(), is_redundant),
               stints.end());
  return stints;
}

}  // namespace

Neighbours FindNeighbours(const std::vector<TracedStep>& steps, int sender,
                          TimeSpan span, size_t limit, const History& history,
                          const Coverage& coverage) {
  Places places(coverage);
  std::set<int> on_the_way;
  // A transport belongs to no task, so it may have run wherever its process
  // did.
  const auto add_places = [&](const TracedStep& step, int process) {
    on_the_way.insert(process);
    for (const Stint* stint :
         Distinct(history.StintsIn(process, step.window))) {
      if (step.task.empty() || stint->task == step.task) {
        places.Add(*stint);
      }
    }
  };
  for (const TracedStep& step : steps) {
    add_places(step, step.process);
  }
  if (!steps.empty()) {
    add_places(steps.front(), sender);
  }

  std::vector<Neighbour> found;
  for (int process = 0; process < history.process_count(); ++process) {
    if (places.has_cpus() || on_the_way.count(process) > 0) {
      for (const Stint* stint :
           OnePerThread(Distinct(history.StintsIn(process, span)))) {
        if (places.Has(*stint)) {
          found.push_back(NeighbourOf(*stint, steps));
        }
      }
    }
  }
  const auto weight = [&](const Neighbour& neighbour) {
    const int64_t within_ns = neighbour.span.Within(span).length_ns();
    return std::pair(neighbour.is_on_the_way,
                     neighbour.cpu_ns < 0
                         ? within_ns
                         : Prorated(neighbour.cpu_ns, within_ns,
                                    neighbour.span.length_ns()));
  };
  absl::c_stable_sort(found, [&](const auto& a, const auto& b) {
    return weight(a) > weight(b);
  });
  const auto kept = static_cast<ptrdiff_t>(std::min(found.size(), limit));
  Neighbours neighbours = {
      {found.begin(), found.begin() + kept},
      static_cast<int>(found.size() - kept),
      history.Remembers(span)
          ? history.surely_kept_ns()
          : std::max(history.surely_kept_ns(), span.length_ns())};
  absl::c_stable_sort(neighbours.longest, [](const auto& a, const auto& b) {
    return a.span.begin_ns < b.span.begin_ns;
  });
  return neighbours;
}

}  // namespace apollo::cyber::perf
