#include <cstdlib>

#include "glog/logging.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/recorder/sections.h"
#include "cyber/benchmarks/recorder/tracers.h"
#include "cyber/testing/temporary_directory.h"

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  // This hides the warnings of a Rate that overruns while it paces a load.
  FLAGS_minloglevel = google::GLOG_ERROR;
  const apollo::cyber::test_support::TemporaryDirectory no_config;
  setenv("CYBER_PATH", no_config.path().c_str(), 1);
  setenv("CYBER_PERF", "all", 1);
  setenv("CYBER_PERF_DIR", no_config.path().c_str(), 1);
  const int status = benchmarks::RunSections(
      argc, argv,
      {{"start", "A process's first event, us", benchmarks::ProcessStart},
       {"event", "One recorded event, ns", benchmarks::OneEvent},
       {"fastest", "Beside the fastest tracers, ns", benchmarks::Fastest},
       {"off", "The call, switched off, ns", benchmarks::SwitchedOff},
       {"tail", "Single calls, ns", benchmarks::Tail},
       {"sustained", "Sustained to a file", benchmarks::Sustained},
       {"car", "The IO thread at 50,000 events/s", benchmarks::CarLoad},
       {"growth", "Ten times the threads and channels",
        benchmarks::RecorderGrowth}});
  apollo::cyber::event::PerfEventCache::CleanUp();
  return status;
}
