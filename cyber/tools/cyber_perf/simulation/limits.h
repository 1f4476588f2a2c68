#ifndef CYBER_TOOLS_CYBER_PERF_SIMULATION_LIMITS_H_
#define CYBER_TOOLS_CYBER_PERF_SIMULATION_LIMITS_H_

#include <string>
#include <vector>

#include "cyber/tools/cyber_perf/simulation/random.h"
#include "cyber/tools/cyber_perf/simulation/scenario.h"
#include "cyber/tools/cyber_perf/simulation/truth.h"

namespace apollo::cyber::perf::simulation {

struct Limit {
  // Returns whether a figure of this value would pass.
  bool Allows(double figure_value) const {
    return is_minimum ? figure_value >= value : figure_value <= value;
  }
  // Returns a rule of a budget, with this limit alone.
  std::string Rule() const;
  // Returns a description such as "task wait.p99 by glob".
  std::string Kind() const;

  Subject subject;
  // It is a key of Facts::figures.
  std::string figure;
  bool is_minimum = false;
  double truth = 0;
  // It is the subject's name, a glob that matches it, or the ends of a chain.
  std::string pattern = subject.name;
  double value = truth;
  // It is true if a fault has made the figure worse than it would have been.
  bool shows_fault = false;
};

// Returns a limit on each figure that one recording breaks by at least 3%.
std::vector<Limit> BrokenLimits(const Scenario& scenario, const Truth& truth,
                                Random& random);

// Returns a budget that each recording holds, with only a few percent to spare.
std::string SoundBudget(const Scenario& scenario, const Truth& truth,
                        Random& random);

}  // namespace apollo::cyber::perf::simulation

#endif  // CYBER_TOOLS_CYBER_PERF_SIMULATION_LIMITS_H_
