#include "cyber/benchmarks/command.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cyber/benchmarks/harness.h"
#include "cyber/testing/subprocess.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

double Seconds(timeval time) {
  return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1e6;
}

}  // namespace

CommandResult RunCommand(const std::vector<std::string>& arguments) {
  int output[2];
  Require(pipe2(output, O_CLOEXEC) == 0, "a pipe can be made");

  // Spawn() forks. A child from posix_spawn() would share this program's memory
  // until its exec, and so report this program's peak as its own.
  const int64_t begin_ns = MonotonicNanoseconds();
  const pid_t child = test_support::Spawn([&] {
    dup2(output[1], STDOUT_FILENO);
    test_support::Exec(arguments);
  });
  close(output[1]);
  CommandResult result;
  char bytes[1 << 16];
  for (ssize_t count; (count = read(output[0], bytes, sizeof(bytes))) > 0;) {
    result.output.append(bytes, count);
  }
  close(output[0]);

  rusage usage = {};
  Require(test_support::WaitForExit(child, &usage) == 0,
          arguments[0] + " succeeds");
  result.seconds = static_cast<double>(MonotonicNanoseconds() - begin_ns) / 1e9;
  result.cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
  result.peak_mib = static_cast<double>(usage.ru_maxrss) / 1024;
  return result;
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
