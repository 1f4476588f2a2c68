// Shows a paced loop, a traced timer, and a timer on simulated time.
//
//   CYBER_PERF=all CYBER_PERF_DIR=/tmp/loops loops
//   cyber_perf report /tmp/loops

#include <iostream>
#include <string>

#include "cyber/time/clock.h"
#include "cyber/time/rate.h"
#include "cyber/timer/timer.h"

namespace apollo {
namespace cyber {
namespace examples {
namespace {

void Print(const std::string& name, const TickStats& stats) {
  std::cout << name << ": " << stats.cycles << " cycles, " << stats.overruns
            << " overruns, " << stats.missed_ticks << " missed ticks, at worst "
            << stats.worst_lateness.ToString() << " late\n";
}

// A 100 Hz loop keeps its phase through a stall, beside a heartbeat that the
// trace shows as a task.
void InRealTime() {
  TimerOption beat(
      Duration::FromMilliseconds(20),
      [] { Duration::FromMilliseconds(1).Sleep(); }, /*once=*/false);
  beat.name = "heartbeat";
  Timer heartbeat(beat);
  heartbeat.Start();

  RateOption keep_phase;
  keep_phase.missed_ticks = MissedTickPolicy::kSkip;
  Rate rate(100.0, keep_phase);
  for (int cycle = 0; cycle < 50; ++cycle, rate.Sleep()) {
    Duration::FromMilliseconds(cycle == 20 ? 35 : 2).Sleep();
  }

  heartbeat.Stop();
  Print("control loop", rate.Stats());
  Print("heartbeat", heartbeat.Stats());
}

// Simulates a minute of a 10 Hz planner, as fast as its callbacks run.
void InSimulatedTime() {
  Clock::SetMode(ClockMode::MODE_MOCK);
  TimerOption plan(
      /*period_ms=*/100, [] {}, /*once=*/false);
  plan.follow_clock = true;
  Timer planner(plan);
  planner.Start();

  while (Clock::Now() < Time::FromSeconds(60)) {
    Clock::SetNow(Clock::Now() + Duration::FromMilliseconds(50));
    Timer::WaitForDueCallbacks();
  }
  Print("simulated planner", planner.Stats());
}

}  // namespace
}  // namespace examples
}  // namespace cyber
}  // namespace apollo

int main() {
  apollo::cyber::examples::InRealTime();
  apollo::cyber::examples::InSimulatedTime();
}
