#include "cyber/benchmarks/command.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "cyber/benchmarks/harness.h"

namespace apollo {
namespace cyber {
namespace benchmarks {

namespace {

double Seconds(timeval time) {
  return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1e6;
}

}  // namespace

CommandResult RunCommand(std::vector<std::string> arguments) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) {
    argv.push_back(argument.data());
  }
  argv.push_back(nullptr);
  int output[2];
  Require(pipe2(output, O_CLOEXEC) == 0, "a pipe can be made");

  // Not posix_spawn: its child would inherit this program's peak memory.
  const int64_t begin_ns = MonotonicNanoseconds();
  const pid_t child = fork();
  if (child == 0) {
    dup2(output[1], STDOUT_FILENO);
    execvp(argv[0], argv.data());
    std::perror(argv[0]);
    _exit(127);
  }
  close(output[1]);
  CommandResult result;
  char bytes[1 << 16];
  for (ssize_t count; (count = read(output[0], bytes, sizeof(bytes))) > 0;) {
    result.output.append(bytes, count);
  }
  close(output[0]);

  int status = 0;
  rusage usage = {};
  Require(child > 0 && wait4(child, &status, 0, &usage) == child && status == 0,
          arguments[0] + " succeeds");
  result.seconds = static_cast<double>(MonotonicNanoseconds() - begin_ns) / 1e9;
  result.cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
  result.peak_mib = static_cast<double>(usage.ru_maxrss) / 1024;
  return result;
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
