#include "cyber/event/runtime/this_process.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>

#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// Copies as much of `text` as fits, and a NUL.
template <size_t kSize>
void Store(const std::string& text, char (&field)[kSize]) {
  field[text.copy(field, kSize - 1)] = '\0';
}

std::string Executable() {
  char path[PATH_MAX];
  const ssize_t size = readlink("/proc/thread-self/exe", path, sizeof(path));
  return size > 0 ? std::string(path, size) : program_invocation_name;
}

uint64_t RandomBits() {
  uint64_t bits = 0;
  return getrandom(&bits, sizeof(bits), GRND_NONBLOCK) > 0 ? bits : 0;
}

}  // namespace

uint64_t ProgramId(const std::string& executable, const std::string& command) {
  // Leave out argv[0], which depends on how the executable was invoked.
  const std::string arguments = command.substr(std::strlen(command.c_str()));
  return StableHash(executable + WithoutLauncherPid(arguments));
}

RunInfo DescribeThisProcess(const std::string& directory, int32_t utc_offset_s,
                            uint64_t now_ns) {
  std::string command =
      File("/proc/thread-self/cmdline", O_RDONLY).Read(SIZE_MAX);
  const uint64_t program = ProgramId(Executable(), command);
  std::replace(command.begin(), command.end(), '\0', ' ');

  RunInfo run = {};
  // Random bits are not available early in a boot, so mix in the pid and
  // clocks.
  run.run_id = StableHash(HexId(RandomBits()) + HexId(getpid()) +
                          HexId(now_ns) + HexId(MonotonicNs()));
  run.program = program;
  run.started_ns = now_ns;
  run.pid = getpid();
  run.utc_offset_s = utc_offset_s;
  Store(program_invocation_short_name, run.process_name);
  Store(command.substr(0, command.size() - 1), run.command);
  Store(directory, run.directory);
  gethostname(run.host, sizeof(run.host) - 1);
  return run;
}

MachineId ReadMachineId(const std::string& path) {
  constexpr size_t kUuidSize = 36;
  MachineId machine = {};
  std::string text = File(path, O_RDONLY).Read(sizeof(machine.text));
  text = text.substr(0, text.find('\n'));
  if (text.size() == kUuidSize &&
      text.find_first_not_of("0123456789abcdef-") == std::string::npos) {
    Store(text, machine.text);
  }
  return machine;
}

int32_t UtcOffsetSeconds() {
  const time_t now = std::time(nullptr);
  tm local = {};
  localtime_r(&now, &local);
  return static_cast<int32_t>(local.tm_gmtoff);
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
