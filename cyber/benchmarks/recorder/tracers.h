#ifndef CYBER_BENCHMARKS_RECORDER_TRACERS_H_
#define CYBER_BENCHMARKS_RECORDER_TRACERS_H_

// The contenders. Each records a time, a channel and a seq into a file:
//
//   Record(seq)  from any thread, at most kBurst times between two Drain()s
//   Drain()      waits until the buffer is empty
//   Count()      once, at the end: how many events the file has

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>

#include "spdlog/async.h"

#include "cyber/benchmarks/harness.h"
#include "cyber/benchmarks/recorder/lttng_events.h"
#include "cyber/event/perf_event_cache.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

// Every buffer holds this many, so no figure is that of dropping or waiting.
constexpr int kBurst = 200'000;

// A new directory, removed with all in it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

uint64_t CountLines(const std::string& path);

// With the default settings.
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

// With a session daemon of its own, and 32 MiB of buffer for each core.
class LttngTracer {
 public:
  LttngTracer();
  ~LttngTracer();
  void Record(uint64_t seq) const {
    lttng_ust_tracepoint(cyber_bench, message, 1, seq);
  }
  void Drain() const;
  uint64_t Count() const;

 private:
  Scratch scratch_;
  pid_t daemon_;
};

// The asynchronous logger, with a queue that holds a whole burst.
class SpdlogTracer {
 public:
  SpdlogTracer();
  void Record(uint64_t seq) const { logger_->info("{}\t{}", 1, seq); }
  void Drain() const;
  uint64_t Count();

 private:
  Scratch scratch_;
  std::shared_ptr<spdlog::details::thread_pool> pool_;
  std::shared_ptr<spdlog::logger> logger_;
};

// The yardstick, which records nothing.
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
