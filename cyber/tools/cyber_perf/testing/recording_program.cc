// live_test.sh watches this program. It records spans and messages until its
// standard input ends. Then it records a mark, prints how many rounds it made,
// and kills itself.

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <iostream>
#include <string>

#include "cyber/common/global_data.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/event/perf_span.h"

namespace {

using apollo::cyber::common::GlobalData;
using apollo::cyber::event::PerfEventCache;
using apollo::cyber::event::TransPerf;

// Every tenth message is lost.
void RecordRound(uint64_t seq) {
  static const uint64_t channel = GlobalData::RegisterChannel("/live");
  // Long lines make the trace rotate soon.
  static const std::string padding(1000, 'x');
  PerfEventCache& cache = *PerfEventCache::Instance();

  CYBER_PERF_SPAN("round");
  cache.AddTransportEvent(TransPerf::TRANSMIT_BEGIN, channel, seq, 0, padding);
  if (seq % 10 != 0) {
    CYBER_PERF_SPAN("round/deliver");
    cache.AddTransportEvent(TransPerf::DISPATCH, channel, seq, 0, padding);
  }
}

}  // namespace

int main() {
  uint64_t rounds = 0;
  pollfd input = {STDIN_FILENO, POLLIN, 0};
  do {
    RecordRound(++rounds);
  } while (poll(&input, 1, /*timeout=*/1) == 0);

  PerfEventCache::Instance()->Mark("about to die");
  RecordRound(++rounds);
  std::cout << rounds << std::endl;
  raise(SIGKILL);
}
