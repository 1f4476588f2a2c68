#include "cyber/testing/subprocess.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cyber/testing/eventually.h"

namespace apollo {
namespace cyber {
namespace test_support {

pid_t Spawn(const std::function<void()>& program) {
  // Output that is still buffered would be written by both processes.
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) {
    std::perror("fork");
    std::abort();
  }
  if (child == 0) {
    program();
    std::exit(EXIT_SUCCESS);
  }
  return child;
}

void Exec(std::vector<std::string> command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& argument : command) {
    argv.push_back(&argument[0]);
  }
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  std::perror(argv[0]);
  _exit(127);
}

int WaitForExit(pid_t child, rusage* usage) {
  int status = kNoStatus;
  TEMP_FAILURE_RETRY(wait4(child, &status, 0, usage));
  return status;
}

int WaitOrKill(pid_t child, std::chrono::nanoseconds timeout) {
  int status = kNoStatus;
  const auto has_ended = [&] { return waitpid(child, &status, WNOHANG) != 0; };
  if (!Eventually(has_ended, timeout)) {
    kill(child, SIGKILL);
    WaitForExit(child);
  }
  return status;
}

}  // namespace test_support
}  // namespace cyber
}  // namespace apollo
