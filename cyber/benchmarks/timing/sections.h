#ifndef CYBER_BENCHMARKS_TIMING_SECTIONS_H_
#define CYBER_BENCHMARKS_TIMING_SECTIONS_H_

#include <ctime>

#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

void RateLateness();
void TimerLateness();
void TimerGrowth();
void StartAndStop();
void IdleWakeups();

inline double Micros(Duration duration) { return duration.ToSecond() * 1e6; }

// Returns the CPU time that all threads of the process have used so far.
inline Duration CpuTime() {
  timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return Duration::FromTimespec(used);
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_TIMING_SECTIONS_H_
