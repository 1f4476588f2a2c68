#include "cyber/event/os/own_thread.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <future>
#include <string>
#include <system_error>
#include <utility>

#include "cyber/time/report_to_stderr.h"

namespace apollo {
namespace cyber {
namespace event {

namespace {

// The nice value is not here, because a pthread_t gives no access to it.
struct Scheduling {
  cpu_set_t cpus;
  int policy;
  sched_param param;
};

// What the configurer gave the threads of one name. These form a list that only
// grows, so it needs no lock that fork() could leave held.
struct Configured {
  const char* name;
  Scheduling scheduling;
  const Configured* next;
};

Scheduling initial_scheduling;
int initial_nice;
std::atomic<ThreadConfigurer> thread_configurer{nullptr};
std::atomic<const Configured*> configured{nullptr};

// The priority makes this run before static initialisers, which may start a
// thread of ours.
__attribute__((constructor(101))) void NoteInitialScheduling() {
  const pid_t main_thread = getpid();
  sched_getaffinity(main_thread, sizeof(cpu_set_t), &initial_scheduling.cpus);
  initial_nice = getpriority(PRIO_PROCESS, main_thread);
  // With SCHED_RESET_ON_FORK, new threads are meant to have SCHED_OTHER.
  const int policy = sched_getscheduler(main_thread);
  if ((policy & SCHED_RESET_ON_FORK) == 0) {
    initial_scheduling.policy = policy;
    sched_getparam(main_thread, &initial_scheduling.param);
  }
}

void ReportRefusal(const char* name, const char* attribute, int error) {
  static std::atomic<bool> has_reported{false};
  if (error != 0 && !has_reported.exchange(true)) {
    time_internal::ReportToStderr(time_internal::kTimePrefix,
                                  std::string("Thread ") + name +
                                      " keeps the " + attribute +
                                      " of the thread that started it: " +
                                      std::generic_category().message(error));
  }
}

Scheduling SchedulingOf(pthread_t thread) {
  Scheduling scheduling = {};
  pthread_getaffinity_np(thread, sizeof(cpu_set_t), &scheduling.cpus);
  pthread_getschedparam(thread, &scheduling.policy, &scheduling.param);
  return scheduling;
}

// The policy comes first, so that a real-time thread never moves to other CPUs.
void Apply(const Scheduling& scheduling, const char* name, pthread_t thread) {
  ReportRefusal(
      name, "policy",
      pthread_setschedparam(thread, scheduling.policy, &scheduling.param));
  ReportRefusal(
      name, "CPUs",
      pthread_setaffinity_np(thread, sizeof(cpu_set_t), &scheduling.cpus));
}

Scheduling DefaultScheduling(ThreadKind kind) {
  if (kind == ThreadKind::kForeground ||
      initial_scheduling.policy == SCHED_IDLE) {
    return initial_scheduling;
  }
  return {initial_scheduling.cpus, SCHED_BATCH, {}};
}

void Configure(const char* name, ThreadKind kind, std::thread* thread) {
  const pthread_t handle = thread->native_handle();
  for (const Configured* it = configured; it != nullptr; it = it->next) {
    if (std::strcmp(it->name, name) == 0) {
      Apply(it->scheduling, name, handle);
      return;
    }
  }
  Apply(DefaultScheduling(kind), name, handle);
  if (const ThreadConfigurer configurer = thread_configurer) {
    configurer(name, thread);
    auto* const entry = new Configured{name, SchedulingOf(handle), configured};
    while (!configured.compare_exchange_weak(entry->next, entry)) {
    }
  }
}

// Blocks every signal while it exists, if it is for a background thread. The
// new thread inherits the mask, so no signal can ever reach it.
class SignalMaskFor {
 public:
  explicit SignalMaskFor(ThreadKind kind) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, kind == ThreadKind::kBackground ? &all : nullptr,
                    &previous_);
  }
  ~SignalMaskFor() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_;
};

}  // namespace

std::thread StartOwnThread(const char* name, ThreadKind kind,
                           std::function<void()> body) {
  const SignalMaskFor mask(kind);
  std::promise<void> is_configured;
  std::thread thread(
      [name, run = std::move(body), gate = is_configured.get_future()] {
        gate.wait();
        // On Linux each thread has its own nice value, and 0 means the caller.
        if (setpriority(PRIO_PROCESS, 0, initial_nice) != 0) {
          ReportRefusal(name, "nice value", errno);
        }
        pthread_setname_np(pthread_self(), name);
        run();
      });
  Configure(name, kind, &thread);
  is_configured.set_value();
  return thread;
}

void SetThreadConfigurer(ThreadConfigurer configurer) {
  thread_configurer = configurer;
}

bool HasThreadConfigurer() { return thread_configurer != nullptr; }

}  // namespace event
}  // namespace cyber
}  // namespace apollo
