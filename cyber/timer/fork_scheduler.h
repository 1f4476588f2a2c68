#ifndef CYBER_TIMER_FORK_SCHEDULER_H_
#define CYBER_TIMER_FORK_SCHEDULER_H_

// Has the scheduler of a fork of Cyber RT configure our threads. Both functions
// do nothing if threads already have a configurer, as they do outside a fork.
// Thread-safe.
//
// Such a scheduler does not tell its `process_level_cpuset`. It applies the set
// to the thread that creates it, so that is where we read it.

namespace apollo {
namespace cyber {
namespace timer_internal {

// Call this on the thread that has just created the scheduler.
void UseSchedulerOfThisThread();

// Call this on any thread. It creates the scheduler if there is none yet.
// Throws std::system_error if the process is out of threads.
void UseScheduler();

}  // namespace timer_internal
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_FORK_SCHEDULER_H_
