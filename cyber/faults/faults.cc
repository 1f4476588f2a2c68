// Kills a recording program, fills its disk and its shared memory, forks it and
// runs it for a long time, and checks every event that it recorded.

#include <cstdio>
#include <functional>

#include "gflags/gflags.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/faults/trials.h"

DEFINE_int32(kills, 10000, "Processes to kill.");
DEFINE_int32(fills, 100, "Times that the disk fills and frees.");
DEFINE_int32(forks, 200, "Children to fork.");
DEFINE_int32(soak_seconds, 600, "How long to record at 1 M events/s.");
DEFINE_uint32(seed, 1, "For the moments and the sizes.");

namespace {

namespace faults = apollo::cyber::faults;
using apollo::cyber::proto::PerfConf;
using faults::Encoding;

std::function<void()> InBothFormats(void (*trial)(Encoding)) {
  return [trial] {
    for (const Encoding format : {PerfConf::TEXT, PerfConf::COMPACT}) {
      std::printf("\nformat: %s\n\n", PerfConf::Format_Name(format).c_str());
      std::fflush(stdout);  // Or each forked child would print it again.
      trial(format);
    }
  };
}

}  // namespace

int main(int argc, char** argv) {
  return apollo::cyber::benchmarks::RunSections(
      argc, argv,
      {{"kills", "Kills at random moments", InBothFormats([](Encoding format) {
          faults::KillTrial(format, FLAGS_kills, FLAGS_seed);
        })},
       {"disk", "A disk that fills and frees",
        InBothFormats([](Encoding format) {
          faults::DiskTrial(format, FLAGS_fills, FLAGS_seed);
        })},
       {"container", "A container with 64 MB of shared memory",
        InBothFormats(faults::ContainerTrial)},
       {"forks", "Forks while other threads record",
        InBothFormats([](Encoding format) {
          faults::ForkTrial(format, FLAGS_forks, FLAGS_seed);
        })},
       {"soak", "1 M events/s with rotation",
        InBothFormats([](Encoding format) {
          faults::SoakTrial(format, FLAGS_soak_seconds);
        })}});
}
