#include "cyber/benchmarks/recorder/tracers.h"

#include <csignal>
#include <vector>

#include "spdlog/sinks/basic_file_sink.h"

#include "cyber/benchmarks/command.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::PerfEventCache;
using test_support::Eventually;

void Lttng(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"lttng", "--no-sessiond", "--quiet"});
  RunCommand(arguments);
}

volatile sig_atomic_t daemon_is_ready = 0;

}  // namespace

uint64_t CountLines(const std::string& path) {
  return std::stoull(RunCommand({"wc", "-l", path}).output);
}

OurTracer::OurTracer()
    : channel_(common::GlobalData::RegisterChannel("/sensor/lidar")) {
  Drain();
  lines_before_ = CountLines(PerfEventCache::Instance()->PerfFile());
}

void OurTracer::Drain() const { PerfEventCache::Instance()->Flush(); }

uint64_t OurTracer::Count() const {
  return CountLines(PerfEventCache::Instance()->PerfFile()) - lines_before_;
}

LttngTracer::LttngTracer() {
  daemon_is_ready = 0;
  std::signal(SIGUSR1, [](int) { daemon_is_ready = 1; });
  daemon_ = test_support::Spawn([] {
    test_support::Exec(
        {"lttng-sessiond", "--no-kernel", "--quiet", "--sig-parent"});
  });
  Require(Eventually([] { return daemon_is_ready; }),
          "lttng-sessiond starts; stop the one that runs for this user");
  Lttng({"create", "bench", "--output=" + directory_.path()});
  Lttng({"enable-channel", "--userspace", "--subbuf-size=4M", "--num-subbuf=8",
         "events"});
  Lttng({"enable-event", "--userspace", "--channel=events",
         "cyber_bench:message"});
  Lttng({"start"});
  Require(Eventually([] {
            return lttng_ust_tracepoint_enabled(cyber_bench, message);
          }),
          "LTTng finds this program");
  // The tracepoint is switched on a moment before its session is.
  Duration::FromMilliseconds(500).Sleep();
}

LttngTracer::~LttngTracer() {
  kill(daemon_, SIGTERM);
  test_support::WaitForExit(daemon_);
}

void LttngTracer::Drain() const {
  Lttng({"stop"});
  Lttng({"start"});
}

uint64_t LttngTracer::Count() const {
  Lttng({"destroy"});
  return std::stoull(
      RunCommand({"babeltrace2", directory_.path(),
                  "--component=sink.utils.counter", "--params=step=+0"})
          .output);
}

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
