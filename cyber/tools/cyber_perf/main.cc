#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cyber/tools/cyber_perf/cli/commands.h"

int main(int argc, char** argv) {
  // Under `bazel run`, paths mean what they meant where the user typed them.
  const char* const directory = std::getenv("BUILD_WORKING_DIRECTORY");
  if (directory != nullptr && chdir(directory) != 0) {
    std::perror(directory);
  }
  // A file-size limit is then a write error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  return apollo::cyber::perf::RunCommandLine({argv + 1, argv + argc});
}
