#include "cyber/benchmarks/recorder/tracers.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "spdlog/sinks/basic_file_sink.h"

#include "cyber/benchmarks/command.h"
#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

using event::PerfEventCache;

template <typename Condition>
void Await(const std::string& what, Condition condition) {
  for (int tries = 0; !condition(); ++tries) {
    Require(tries < 20'000, what);
    Duration::FromMilliseconds(1).Sleep();
  }
}

void Lttng(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"lttng", "--no-sessiond", "--quiet"});
  RunCommand(arguments);
}

volatile sig_atomic_t daemon_is_ready = 0;

}  // namespace

Scratch::Scratch()
    : path_(std::filesystem::temp_directory_path() / "recorder_bench.XXXXXX") {
  Require(mkdtemp(path_.data()) != nullptr, path_ + " can be made");
}

Scratch::~Scratch() { std::filesystem::remove_all(path_); }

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
  const char* const command[] = {"lttng-sessiond", "--no-kernel", "--quiet",
                                 "--sig-parent", nullptr};
  Require(posix_spawnp(&daemon_, command[0], nullptr, nullptr,
                       const_cast<char**>(command), environ) == 0,
          "lttng-sessiond is installed");
  Await("lttng-sessiond starts; stop the one that runs for this user",
        [] { return daemon_is_ready; });
  Lttng({"create", "bench", "--output=" + scratch_.path()});
  Lttng({"enable-channel", "--userspace", "--subbuf-size=4M", "--num-subbuf=8",
         "events"});
  Lttng({"enable-event", "--userspace", "--channel=events",
         "cyber_bench:message"});
  Lttng({"start"});
  Await("LTTng finds this program",
        [] { return lttng_ust_tracepoint_enabled(cyber_bench, message); });
  // The tracepoint is switched on a moment before its session is.
  Duration::FromMilliseconds(500).Sleep();
}

LttngTracer::~LttngTracer() {
  kill(daemon_, SIGTERM);
  waitpid(daemon_, nullptr, 0);
}

void LttngTracer::Drain() const {
  Lttng({"stop"});
  Lttng({"start"});
}

uint64_t LttngTracer::Count() const {
  Lttng({"destroy"});
  return std::stoull(
      RunCommand({"babeltrace2", scratch_.path(),
                  "--component=sink.utils.counter", "--params=step=+0"})
          .output);
}

SpdlogTracer::SpdlogTracer()
    : pool_(std::make_shared<spdlog::details::thread_pool>(kBurst + 1, 1)),
      logger_(std::make_shared<spdlog::async_logger>(
          "bench",
          std::make_shared<spdlog::sinks::basic_file_sink_st>(scratch_.path() +
                                                              "/log"),
          pool_)) {
  logger_->set_pattern("%v\t%E%F");
}

void SpdlogTracer::Drain() const {
  Await("spdlog empties its queue", [&] { return pool_->queue_size() == 0; });
}

uint64_t SpdlogTracer::Count() {
  logger_.reset();
  pool_.reset();
  return CountLines(scratch_.path() + "/log");
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
