#ifndef CYBER_TIMER_PREPARE_PROCESS_H_
#define CYBER_TIMER_PREPARE_PROCESS_H_

namespace apollo {
namespace cyber {

// Starts the recorder now, so that the process's first event does not wait for
// it. Call this early in main(); a fork's Init() does. With tracing off, it
// creates no file and no thread. Thread-safe, and later calls do nothing.
void PrepareProcess();

}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_TIMER_PREPARE_PROCESS_H_
