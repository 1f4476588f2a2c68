// This is the smallest traced program: a timer, then a loop with a span.
//
//   CYBER_PERF=all CYBER_PERF_DIR=/tmp/hello hello
//   cyber_perf report /tmp/hello

#include <future>

#include "cyber/event/perf_span.h"
#include "cyber/time/rate.h"
#include "cyber/timer/timer.h"

using apollo::cyber::Duration;
using apollo::cyber::Rate;
using apollo::cyber::Timer;

int main() {
  std::promise<void> warmed_up;
  Timer warm_up(
      /*period_ms=*/20, [&] { warmed_up.set_value(); }, /*oneshot=*/true);
  warm_up.Start();
  warmed_up.get_future().wait();

  Rate rate(100.0);
  for (int cycle = 0; cycle < 25; ++cycle, rate.Sleep()) {
    CYBER_PERF_SPAN("hello/cycle");
    Duration(0.002).Sleep();
  }
}
