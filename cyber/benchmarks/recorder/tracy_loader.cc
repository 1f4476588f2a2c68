// Tracy's client reads its settings and starts its threads as soon as it is
// loaded. So it is loaded late, and only by the process that measures it.

#include <arpa/inet.h>
#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "cyber/benchmarks/recorder/caller.h"

namespace apollo {
namespace cyber {
namespace benchmarks {
namespace {

uint16_t FindFreePort() {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  Require(bind(fd, generic, size) == 0 && getsockname(fd, generic, &size) == 0,
          "127.0.0.1 has a free port");
  close(fd);
  return ntohs(address.sin_port);
}

}  // namespace

std::unique_ptr<Caller> LoadTracyCaller() {
  const uint16_t port = FindFreePort();
  setenv("TRACY_PORT", std::to_string(port).c_str(), 1);
  setenv("TRACY_ONLY_LOCALHOST", "1", 1);
  setenv("TRACY_ONLY_IPV4", "1", 1);
  // As root, the client would also sample stacks and trace the scheduler.
  setenv("TRACY_NO_SYS_TRACE", "1", 1);
  void* const library = dlopen("$ORIGIN/libtracy_caller.so", RTLD_NOW);
  if (library == nullptr) {
    Require(false, std::string("Tracy's client loads: ") + dlerror());
  }
  const auto create = reinterpret_cast<decltype(&NewTracyCaller)>(
      dlsym(library, "NewTracyCaller"));
  return std::unique_ptr<Caller>(create(port));
}

}  // namespace benchmarks
}  // namespace cyber
}  // namespace apollo
