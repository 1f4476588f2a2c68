#ifndef CYBER_EVENT_OS_OWN_THREAD_H_
#define CYBER_EVENT_OS_OWN_THREAD_H_

// Starts the threads of the recorder and the timers. Any thread of the program
// may happen to start one, so they do not inherit their scheduling from it.
// Every function is thread-safe.

#include <functional>
#include <thread>

namespace apollo {
namespace cyber {
namespace event {

enum class ThreadKind {
  // The program waits for what the thread does. It has the policy that the
  // process started with, and the signal mask of the thread that starts it.
  kForeground,
  // The thread must not disturb the program. It blocks every signal, and has
  // SCHED_BATCH unless the process started with SCHED_IDLE. SCHED_BATCH gives
  // an ordinary share of CPU time, but preempts no thread on waking.
  kBackground,
};

// Starts a thread with the CPUs, policy and nice value that the process had
// when this library was loaded, and then lets the configurer change them. It
// does not wait for the thread. Without privileges the kernel may refuse these
// values, which is reported on stderr once in a process.
//
// `name` must be a literal. Throws std::system_error if there is no thread.
std::thread StartOwnThread(const char* name, ThreadKind kind,
                           std::function<void()> body);

// Applies the scheduler's config to a new thread, which has not begun its work.
// It is called on the starting thread, and only until it has configured one
// thread of that name. Later ones get the same CPUs and policy, so a forked
// child does not need its parent's scheduler and logger for them.
using ThreadConfigurer = void (*)(const char* name, std::thread* thread);

// At first there is none, which is null. Running threads are not affected.
void SetThreadConfigurer(ThreadConfigurer configurer);
bool HasThreadConfigurer();

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_OS_OWN_THREAD_H_
