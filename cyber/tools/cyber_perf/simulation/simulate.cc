// Judges the analyser on many random systems, and exits 1 if it misses a bar.

#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "gflags/gflags.h"

#include "cyber/tools/cyber_perf/simulation/judge.h"

DEFINE_uint64(systems, 10000, "How many systems to simulate.");
DEFINE_uint64(first_seed, 1, "The first system's seed. The others count on.");
DEFINE_bool(flows, false, "Simulate systems that record callbacks and causes.");
DEFINE_string(keep, "",
              "Leave the traces and budgets of each missed system in a folder "
              "of this directory.");

int main(int argc, char** argv) {
  namespace simulation = apollo::cyber::perf::simulation;
  gflags::SetUsageMessage(
      "[--flows] [--systems=N] [--first_seed=N] [--keep=DIR]");
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  // Each `check` saves and restores all flags, so this one is copied.
  const std::string keep = FLAGS_keep;
  const auto tracing =
      FLAGS_flows ? simulation::Tracing::kFlows : simulation::Tracing::kStages;

  simulation::Score score;
  for (uint64_t i = 0; i < FLAGS_systems; ++i) {
    for (const std::string& miss :
         simulation::Judge(tracing, FLAGS_first_seed + i, keep, &score)) {
      std::cout << miss << '\n';
    }
  }

  std::cout << absl::StrFormat("%-44s %9s %9s\n", "BAR", "TRIED", "MISSED");
  bool missed = false;
  for (const auto& [name, bar] :
       {std::pair{"Broken limits that pass", score.broken_limits},
        {"Figures more than 1% off with no warning", score.figures},
        {"Wrong or missing facts of recorded flows", score.flows},
        {"Latencies beyond their stated uncertainty", score.uncertainties},
        {"Sound, fully traced systems that fail", score.sound_systems}}) {
    std::cout << absl::StrFormat("%-44s %9d %9d\n", name, bar.tried,
                                 bar.missed);
    missed = missed || bar.missed > 0;
  }
  return missed ? 1 : 0;
}
