#include "cyber/event/os/daemon_mark.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "cyber/event/os/own_thread.h"
#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

constexpr std::chrono::milliseconds kWatchInterval{100};

// The low half counts the daemons. The high half counts the changes of that
// number, so two equal readings mean that there was none between them.
std::atomic<uint64_t> daemons{0};
constexpr uint64_t kOneChange = uint64_t{1} << 32;

// The first thread is the one that loaded this library or called fork(), which
// is nearly always the main thread. Until it ends, nothing needs watching.
pthread_key_t first_thread_key;
bool has_first_thread_key = false;
sigset_t first_thread_signal_mask;

// These are sequentially consistent. A new mark writes the first and reads the
// second, and the first thread does the reverse, so one of them sees the other.
std::atomic<int> marks{0};
std::atomic<bool> first_thread_has_ended{false};
std::atomic<bool> is_watching{false};

// These two open nothing, because the program may close any descriptor.
bool MainThreadIsZombie() {
  char first_letter = 0;
  return readlink("/proc/self/exe", &first_letter, 1) < 0 && errno == ENOENT;
}

// The count includes a zombie main thread. It is 0 if it is unknown.
uint64_t CountThreads() {
  // A directory has two links, and one more for each directory in it.
  struct stat tasks = {};
  return stat("/proc/self/task", &tasks) == 0 ? tasks.st_nlink - 2 : 0;
}

bool OnlyDaemonsAreLeft() {
  constexpr uint64_t kZombieAndCaller = 2;
  const uint64_t before = daemons;
  return MainThreadIsZombie() &&
         CountThreads() == before % kOneChange + kZombieAndCaller &&
         daemons == before;
}

void Watch() {
  while (!OnlyDaemonsAreLeft()) {
    std::this_thread::sleep_for(kWatchInterval);
  }
  // A signal can then end the exit handlers, as on a thread of the program.
  pthread_sigmask(SIG_SETMASK, &first_thread_signal_mask, nullptr);
  std::exit(EXIT_SUCCESS);
}

void WatchIfNeeded() {
  if (marks == 0 || !first_thread_has_ended || is_watching.exchange(true)) {
    return;
  }
  try {
    StartOwnThread("cyber_exit", ThreadKind::kBackground, Watch).detach();
  } catch (const std::system_error&) {
    time_internal::ReportToStderr(
        time_internal::kTimePrefix,
        "Cannot start a thread, so only exit() will end this process");
  }
}

void OnFirstThreadEnd(void* /*unused*/) {
  pthread_sigmask(SIG_BLOCK, nullptr, &first_thread_signal_mask);
  first_thread_has_ended = true;
  WatchIfNeeded();
}

void BecomeFirstThread() {
  daemons = 0;
  marks = 0;
  first_thread_has_ended = false;
  is_watching = false;
  // A key's destructor is called for any value but null.
  pthread_setspecific(first_thread_key, &first_thread_key);
}

// The priority makes this run before static initialisers, which may make marks.
__attribute__((constructor(101))) void OnLoad() {
  has_first_thread_key =
      pthread_key_create(&first_thread_key, OnFirstThreadEnd) == 0;
  if (has_first_thread_key) {
    BecomeFirstThread();
    pthread_atfork(nullptr, nullptr, BecomeFirstThread);
  }
}

// After dlclose(), the key's destructor would no longer be mapped.
__attribute__((destructor)) void OnUnload() {
  if (has_first_thread_key) {
    pthread_key_delete(first_thread_key);
  }
}

}  // namespace

DaemonMark::DaemonMark() {
  ++marks;
  WatchIfNeeded();
}

DaemonMark::~DaemonMark() {
  Set(false);
  --marks;
}

void DaemonMark::Set(bool is_daemon) {
  if (is_daemon != is_daemon_) {
    is_daemon_ = is_daemon;
    daemons += is_daemon ? kOneChange + 1 : kOneChange - 1;
  }
}

}  // namespace event
}  // namespace cyber
}  // namespace apollo
