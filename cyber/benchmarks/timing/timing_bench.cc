#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/timing/sections.h"

int main(int argc, char** argv) {
  namespace benchmarks = apollo::cyber::benchmarks;
  return benchmarks::RunSections(
      argc, argv,
      {{"rate", "A loop at 1 kHz", benchmarks::RateLateness},
       {"timers", "1,000 periodic timers", benchmarks::TimerLateness},
       {"growth", "Ten times the timers", benchmarks::TimerGrowth},
       {"start_stop", "Start() + Stop(), ns", benchmarks::StartAndStop},
       {"idle", "Idle, with one timer a minute away",
        benchmarks::IdleWakeups}});
}
