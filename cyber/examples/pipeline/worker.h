#ifndef CYBER_EXAMPLES_PIPELINE_WORKER_H_
#define CYBER_EXAMPLES_PIPELINE_WORKER_H_

#include <functional>
#include <thread>

#include "cyber/base/bounded_queue.h"

namespace apollo {
namespace cyber {
namespace examples {

// A thread that runs jobs in the order in which they were posted. Thread-safe.
class Worker {
 public:
  Worker();

  // Returns when every job has run.
  ~Worker();

  // Waits while 16 jobs are queued. `job` must not be empty.
  void Post(std::function<void()> job);

  // Returns when the jobs that were posted so far have run.
  void Finish();

  // Keeps the thread on `cpu`. If the kernel refuses, this only warns.
  void PinTo(int cpu);

 private:
  // An empty job tells the thread to end.
  base::BoundedQueue<std::function<void()>> jobs_;
  std::thread thread_;
};

}  // namespace examples
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EXAMPLES_PIPELINE_WORKER_H_
