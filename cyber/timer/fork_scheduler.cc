#include "cyber/timer/fork_scheduler.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "cyber/event/os/own_thread.h"
#include "cyber/state.h"
#include "cyber/task/task.h"

namespace apollo {
namespace cyber {
namespace timer_internal {

namespace {

// This is null while the CPUs that the process started with apply.
std::atomic<const cpu_set_t*> process_cpus{nullptr};

cpu_set_t CpusOfThisThread() {
  cpu_set_t cpus = {};
  sched_getaffinity(0, sizeof(cpus), &cpus);
  return cpus;
}

void AdoptCpus(const cpu_set_t& cpus) {
  static const cpu_set_t first = cpus;
  process_cpus = &first;
}

void CreateScheduler() {
  const cpu_set_t before = CpusOfThisThread();
  scheduler::Instance();
  const cpu_set_t after = CpusOfThisThread();
  if (!CPU_EQUAL(&before, &after)) {
    AdoptCpus(after);
  }
}

void ConfigureThread(const char* name, std::thread* thread) {
  if (const cpu_set_t* const cpus = process_cpus) {
    pthread_setaffinity_np(thread->native_handle(), sizeof(*cpus), cpus);
  }
  // The scheduler logs here, and logging crashes after shutdown.
  if (GetState() != STATE_SHUTDOWN) {
    scheduler::Instance()->SetInnerThreadAttr(name, thread);
  }
}

}  // namespace

void UseSchedulerOfThisThread() {
  if (!event::HasThreadConfigurer()) {
    scheduler::Instance();
    AdoptCpus(CpusOfThisThread());
    event::SetThreadConfigurer(ConfigureThread);
  }
}

void UseScheduler() {
  if (event::HasThreadConfigurer() || GetState() == STATE_SHUTDOWN) {
    return;
  }
  if (syscall(SYS_gettid) == getpid()) {
    // Init() would not give the main thread the process's CPUs later.
    CreateScheduler();
  } else {
    // The scheduler's threads would inherit from the caller, and the caller
    // would lose its own CPUs.
    event::StartOwnThread("scheduler", event::ThreadKind::kForeground,
                          CreateScheduler)
        .join();
  }
  event::SetThreadConfigurer(ConfigureThread);
}

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo
