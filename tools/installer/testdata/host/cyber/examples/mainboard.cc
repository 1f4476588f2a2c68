// This program loads the libraries that its arguments name. It also forks,
// which hangs if the recorder's fork handlers were registered twice.

#include <sys/wait.h>
#include <unistd.h>

#include "cyber/class_loader/utility/class_loader_utility.h"
#include "cyber/init.h"

int main(int argc, char** argv) {
  apollo::cyber::Init(argv[0]);
  for (int i = 1; i < argc; ++i) {
    if (!apollo::cyber::LoadLibrary(argv[i])) {
      return 1;
    }
  }
  if (fork() == 0) {
    _exit(0);
  }
  return wait(nullptr) < 0;
}
