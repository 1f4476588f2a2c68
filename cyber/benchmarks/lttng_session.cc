#include "cyber/benchmarks/lttng_session.h"

#include <csignal>
#include <vector>

#include "cyber/benchmarks/command.h"
#include "cyber/benchmarks/harness.h"
#include "cyber/testing/eventually.h"
#include "cyber/testing/subprocess.h"
#include "cyber/time/duration.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

using test_support::Eventually;

void Lttng(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"lttng", "--no-sessiond", "--quiet"});
  RunCommand(arguments);
}

volatile sig_atomic_t daemon_is_ready = 0;

}  // namespace

LttngSession::LttngSession(const std::string& events,
                           const std::function<bool()>& is_enabled) {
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
  Lttng({"enable-event", "--userspace", "--channel=events", events});
  Lttng({"start"});
  Require(Eventually(is_enabled), "LTTng finds this program");
  // The tracepoint is switched on a moment before its session is.
  Duration::FromMilliseconds(500).Sleep();
}

LttngSession::~LttngSession() {
  kill(daemon_, SIGTERM);
  test_support::WaitForExit(daemon_);
}

void LttngSession::Drain() const {
  Lttng({"stop"});
  Lttng({"start"});
}

uint64_t LttngSession::Count() const {
  Lttng({"destroy"});
  return std::stoull(
      RunCommand({"babeltrace2", directory_.path(),
                  "--component=sink.utils.counter", "--params=step=+0"})
          .output);
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
