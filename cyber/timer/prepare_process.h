#ifndef CYBER_TIMER_PREPARE_PROCESS_H_
#define CYBER_TIMER_PREPARE_PROCESS_H_

namespace apollo {
namespace cyber {

// Starts the recorder now, so that the process's first event does not wait for
// it. With tracing off, it creates no file and no thread. Thread-safe, and
// later calls do nothing.
//
// Call this early in main(). In a fork of Cyber RT, Init() calls it just after
// creating the scheduler, and the threads of the recorder and the timers then
// get the CPUs that the scheduler has left the calling thread.
void PrepareProcess();

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_PREPARE_PROCESS_H_
