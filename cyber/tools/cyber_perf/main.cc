#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cyber/tools/cyber_perf/cli/commands.h"

int main(int argc, char** argv) {
  // `bazel run` changes the directory. Going back keeps relative paths valid.
  const char* const directory = std::getenv("BUILD_WORKING_DIRECTORY");
  if (directory != nullptr && chdir(directory) != 0) {
    std::perror(directory);
  }
  // Passing the limit on file size then fails a write, instead of killing the
  // process.
  std::signal(SIGXFSZ, SIG_IGN);
  return apollo::cyber::perf::RunCommandLine({argv + 1, argv + argc});
}
