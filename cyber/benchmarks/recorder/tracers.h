#ifndef CYBER_BENCHMARKS_RECORDER_TRACERS_H_
#define CYBER_BENCHMARKS_RECORDER_TRACERS_H_

// Each contender records a time, a channel and a seq into a file. All have the
// same three methods:
//
//   Record(seq)  is thread-safe; call it at most kBurst times per Drain().
//   Drain()      waits until the buffer is empty.
//   Count()      returns how many events the file has; call it once, last.

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>

#include "spdlog/async.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/lttng_session.h"
#include "cyber/benchmarks/recorder/lttng_events.h"
#include "cyber/event/perf_event_cache.h"
#include "cyber/testing/temporary_directory.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// Every contender's buffer holds this many events, so no figure includes
// dropping or waiting.
constexpr int kBurst = 200'000;

// Records through PerfEventCache with the default settings.
class OurTracer {
 public:
  OurTracer();
  void Record(uint64_t seq) const {
    event::PerfEventCache::Instance()->AddTransportEvent(event::TransPerf::SEND,
                                                         channel_, seq);
  }
  void Drain() const;
  uint64_t Count() const;

 private:
  const uint64_t channel_;
  uint64_t lines_before_;
};

class LttngTracer : public LttngSession {
 public:
  LttngTracer();
  void Record(uint64_t seq) const {
    lttng_ust_tracepoint(cyber_bench, message, 1, seq);
  }
};

// Records through spdlog's asynchronous logger, whose queue holds a whole
// burst.
class SpdlogTracer {
 public:
  SpdlogTracer();
  void Record(uint64_t seq) const { logger_->info("{}\t{}", 1, seq); }
  void Drain() const;
  uint64_t Count();

 private:
  const test_support::TemporaryDirectory directory_;
  std::shared_ptr<spdlog::details::thread_pool> pool_;
  std::shared_ptr<spdlog::logger> logger_;
};

// Only reads the clock, as a baseline for the others.
struct ClockCall {
  void Record(uint64_t /*seq*/) const {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Keep(now);
  }
  void Drain() const {}
};

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_BENCHMARKS_RECORDER_TRACERS_H_
