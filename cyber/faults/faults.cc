// Kills a recording program, fills its disk, forks it and runs it for a long
// time, and checks every event that it recorded.

#include "gflags/gflags.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/faults/trials.h"

DEFINE_int32(kills, 1000, "Processes to kill.");
DEFINE_int32(fills, 100, "Times that the disk fills and frees.");
DEFINE_int32(forks, 200, "Children to fork.");
DEFINE_int32(soak_seconds, 600, "How long to record at 1 M events/s.");
DEFINE_uint32(seed, 1, "For the moments and the sizes.");

int main(int argc, char** argv) {
  namespace faults = apollo::cyber::faults;
  return apollo::cyber::benchmarks::RunSections(
      argc, argv,
      {{"kills", "Kills at random moments",
        [] { faults::KillTrial(FLAGS_kills, FLAGS_seed); }},
       {"disk", "A disk that fills and frees",
        [] { faults::DiskTrial(FLAGS_fills, FLAGS_seed); }},
       {"forks", "Forks while other threads record",
        [] { faults::ForkTrial(FLAGS_forks, FLAGS_seed); }},
       {"soak", "1 M events/s with rotation",
        [] { faults::SoakTrial(FLAGS_soak_seconds); }}});
}
