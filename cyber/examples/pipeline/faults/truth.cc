#include "cyber/examples/pipeline/faults/truth.h"

#include <unistd.h>

#include <ctime>
#include <ostream>

#include "glog/logging.h"

#include "cyber/time/time.h"

namespace apollo {
namespace cyber {
namespace examples {

namespace {

std::ostream& operator<<(std::ostream& out, const Clocks& clocks) {
  return out << R"({"wall": )" << clocks.wall_ns << R"(, "cpu": )"
             << clocks.cpu_ns << R"(, "ready": )" << clocks.ready_ns << '}';
}

uint64_t ReadyNs() {
  uint64_t running_ns = 0;
  uint64_t ready_ns = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running_ns >> ready_ns;
  return ready_ns;
}

}  // namespace

Clocks Clocks::Read() {
  // If the thread loses its CPU between the readings, they do not agree.
  for (;;) {
    const uint64_t ready_ns = ReadyNs();
    timespec cpu{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    const Time wall = Time::Now();
    if (ReadyNs() == ready_ns) {
      return {wall.ToNanosecond(), Time::FromTimespec(cpu).ToNanosecond(),
              ready_ns};
    }
  }
}

TruthLog::TruthLog(const std::string& path)
    : file_(path), is_on_(file_.is_open()) {
  PLOG_IF(ERROR, !path.empty() && !is_on_) << "Cannot write " << path;
}

void TruthLog::Add(const std::string& stage, uint64_t call, bool was_struck,
                   const Clocks& begin, const Clocks& end) {
  const std::lock_guard lock(mutex_);
  file_ << std::boolalpha << R"({"stage": ")" << stage << R"(", "call": )"
        << call << R"(, "thread": )" << gettid() << R"(, "struck": )"
        << was_struck << R"(, "begin": )" << begin << R"(, "end": )" << end
        << "}\n";
}

}  // namespace examples
}  // namespace cyber
}  // namespace apollo
