#include "cyber/event/usage/kernel_source.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>

#include "cyber/event/clock/tick_clock.h"
#include "cyber/event/os/errno_keeper.h"
#include "cyber/event/os/posix_file.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr char kSchedstat[] = "/proc/thread-self/schedstat";

// Parses a number that `separator` follows, and moves `text` past both. Returns
// -1 if there is none.
int64_t TakeNumber(const char** text, char separator) {
  constexpr int kMaxDigits = 18;
  const char* at = *text;
  int64_t value = 0;
  for (; *at >= '0' && *at <= '9' && at - *text < kMaxDigits; ++at) {
    value = value * 10 + (*at - '0');
  }
  if (at == *text || *at != separator) {
    return -1;
  }
  *text = at + 1;
  return value;
}

BlockedOn CauseOf(int64_t system_call) {
  switch (system_call) {
    case SYS_futex:
      return BlockedOn::LOCK;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return BlockedOn::SLEEP;
#ifdef SYS_poll  // Newer architectures lack these four.
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
    case SYS_open:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_openat:
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_msync:
    case SYS_ioctl:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_sendfile:
    case SYS_io_getevents:
      return BlockedOn::IO;
    default:
      return BlockedOn::UNKNOWN;
  }
}

}  // namespace

void KernelSource::Open(bool counts_cycles, bool may_open) {
  const ErrnoKeeper keeper;
  counts_cycles_ = counts_cycles;
  if (may_open) {
    schedstat_ = Descriptor::Open(kSchedstat, O_RDONLY);
    if (RunQueueNs() < 0) {
      Close();
    }
  }
}

void KernelSource::Close() { schedstat_.Close(); }

uint64_t KernelSource::Ticks() {
  return counts_cycles_ ? ReadCycleCounter() : event::MonotonicNs();
}

int64_t KernelSource::MonotonicNs() {
  return static_cast<int64_t>(event::MonotonicNs());
}

int KernelSource::Cpu() {
  const ErrnoKeeper keeper;
  return sched_getcpu();
}

int64_t KernelSource::CpuNs() {
  const ErrnoKeeper keeper;
  timespec time;
  return clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) == 0
             ? int64_t{time.tv_sec} * 1000000000 + time.tv_nsec
             : -1;
}

SchedulerCounts KernelSource::Counts() {
  const ErrnoKeeper keeper;
  rusage usage;
  if (getrusage(RUSAGE_THREAD, &usage) != 0) {
    return {};
  }
  return {usage.ru_nvcsw, usage.ru_nivcsw, usage.ru_majflt};
}

// The file has the time on a CPU, the time on a run queue, and the number of
// time slices. A kernel that does not count them writes three zeros. It adds a
// wait when the thread gets a CPU, so a thread's own figure is never behind.
int64_t KernelSource::RunQueueNs() {
  if (!schedstat_.was_opened()) {
    return -1;
  }
  const ErrnoKeeper keeper;
  int descriptor = schedstat_.Get();
  if (descriptor < 0) {  // The program has closed it.
    schedstat_ = Descriptor::Open(kSchedstat, O_RDONLY);
    descriptor = schedstat_.Get();
  }
  char line[72] = {};
  // Unlike pread(), syscall() is no point of cancellation, which a destructor
  // must not have.
  syscall(SYS_pread64, descriptor, line, sizeof(line) - 1, off_t{0});
  const char* at = line;
  const int64_t cpu_ns = TakeNumber(&at, ' ');
  const int64_t run_queue_ns = TakeNumber(&at, ' ');
  const int64_t slices = TakeNumber(&at, '\n');
  return cpu_ns >= 0 && slices > 0 ? run_queue_ns : -1;
}

uint32_t ThisThreadId() { return static_cast<uint32_t>(syscall(SYS_gettid)); }

uint32_t ThisThreadInProc() {
  const ErrnoKeeper keeper;
  char link[32] = {};  // It gets "PID/task/TID".
  if (readlink("/proc/thread-self", link, sizeof(link) - 1) < 0) {
    return 0;
  }
  const char* const slash = std::strrchr(link, '/');
  return slash == nullptr
             ? 0
             : static_cast<uint32_t>(std::strtoul(slash + 1, nullptr, 10));
}

// The file starts with "running", or with the number of the system call. That
// is -1 if the thread is blocked outside one, as in a page fault.
bool FindWait(uint32_t thread_in_proc, BlockedOn* cause) {
  const File file(
      "/proc/self/task/" + std::to_string(thread_in_proc) + "/syscall",
      O_RDONLY);
  char line[16] = {};
  if (!file.is_open() || read(file.fd(), line, sizeof(line) - 1) <= 0 ||
      line[0] == 'r') {
    return false;
  }
  const char* at = line;
  *cause = CauseOf(TakeNumber(&at, ' '));
  return true;
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
