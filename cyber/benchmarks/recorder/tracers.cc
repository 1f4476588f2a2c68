#include "cyber/benchmarks/recorder/tracers.h"

#include "spdlog/sinks/basic_file_sink.h"

#include "cyber/benchmarks/load.h"
#include "cyber/testing/eventually.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

using event::PerfEventCache;
using test_support::Eventually;

OurTracer::OurTracer()
    : channel_(common::GlobalData::RegisterChannel("/sensor/lidar")) {
  Drain();
  lines_before_ = CountLines(PerfEventCache::Instance()->PerfFile());
}

void OurTracer::Drain() const { PerfEventCache::Instance()->Flush(); }

uint64_t OurTracer::Count() const {
  return CountLines(PerfEventCache::Instance()->PerfFile()) - lines_before_;
}

LttngTracer::LttngTracer()
    : LttngSession("cyber_bench:message", [] {
        return lttng_ust_tracepoint_enabled(cyber_bench, message);
      }) {}

SpdlogTracer::SpdlogTracer()
    : pool_(std::make_shared<spdlog::details::thread_pool>(kBurst + 1, 1)),
      logger_(std::make_shared<spdlog::async_logger>(
          "bench",
          std::make_shared<spdlog::sinks::basic_file_sink_st>(
              directory_.path() + "/log"),
          pool_)) {
  logger_->set_pattern("%v\t%E%F");
}

void SpdlogTracer::Drain() const {
  Require(Eventually([&] { return pool_->queue_size() == 0; }),
          "spdlog empties its queue");
}

uint64_t SpdlogTracer::Count() {
  logger_.reset();
  pool_.reset();
  return CountLines(directory_.path() + "/log");
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
